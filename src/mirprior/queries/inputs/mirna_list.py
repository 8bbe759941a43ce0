"""A user's list or results table, with the miRNAs that its labels resolve to."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from mirprior.base.errors import AmbiguityError, InputError, ParameterError, UnavailableError
from mirprior.base.notes import Note, Option
from mirprior.base.text import format_count, format_examples
from mirprior.biology.orthologues import RODENTS
from mirprior.data.entity_index import EntityIndex
from mirprior.names.mirbase import Mirna
from mirprior.names.mirnas import MirnaMatch
from mirprior.queries.inputs.contrast import Contrasts, find_contrasts, has_control_numerator
from mirprior.queries.inputs.identity import HUMAN, SPECIES_CODES, SPECIES_NAMES, Identity, LabelResolver
from mirprior.queries.inputs.table_species import TableSpecies, infer_species
from mirprior.queries.parameters import TableQuery
from mirprior.sources.reference import mirbase, mirgenedb
from mirprior.tables.results import ListSource, Results, read_results


class MirnaList:
    def __init__(self, source: ListSource, index: EntityIndex, query: TableQuery) -> None:
        results = read_results(source, query.read_options)
        self.results = _reverse_contrast(results) if query.reverse else results
        self.name = self.results.name
        self.labels = self.results.labels
        labels = dict.fromkeys(self.labels)
        resolver = LabelResolver(index)
        stated = SPECIES_CODES.get(query.species)
        species = TableSpecies(stated) if stated else infer_species(labels, results.user_columns, resolver)
        self.species, self._species_conflict = species
        self.is_reversed = query.reverse
        self.identities = {label: resolver.resolve(label, self.species) for label in labels}
        self.members = {
            label: index.list_mirnas(label, [identity.match for identity in identities], self.species == HUMAN)
            for label, identities in self.identities.items()
        }
        """The human miRNAs of each label: none if it is unresolved."""

    def get_identity(self, label: str, mirna: Mirna) -> Identity:
        """Return the identity of `mirna`, one of `members[label]`."""
        identities = (identity for identity in self.identities[label] if identity.match.name == mirna.key)
        return next(identities, Identity(MirnaMatch(mirna.status, mirna.key)))

    def describe_label(self, label: str) -> str:
        """Return the resolver's remarks on `label`. They go into a cell, which is the same in every interface."""
        identities = self.identities[label]
        remarks = [identity.match.full_note for identity in identities if identity.match.full_note]
        if self.species == HUMAN and identities[0].unmapped_orthologues:
            rodent = RODENTS[identities[0].species]
            remarks.append(f"to map it, set the species to {rodent}, and start each human name with hsa-")
        return "; ".join(dict.fromkeys(remarks))

    @property
    def mirnas(self) -> set[Mirna]:
        return {mirna for members in self.members.values() for mirna in members}

    @property
    def _unmapped_note(self) -> Note | None:
        if self.species == HUMAN or mirbase.SOURCE.is_present:
            return None
        return Note(
            "species.unmapped",
            t"This is a {RODENTS[self.species]} table, and its names cannot be mapped to human ones without miRBase, "
            t"which is not on this machine. Run `mirprior data fetch {mirbase.SOURCE.name} {mirgenedb.SOURCE.name}`.",
        )

    def require_mapping(self) -> MirnaList:
        """Raise if this is a rodent's table that cannot be mapped, for a result that omits unresolved rows."""
        if self._unmapped_note:
            raise UnavailableError(self._unmapped_note)
        return self

    def require_species(self) -> MirnaList:
        """Raise if the species is ambiguous, for a result that gives sequences to order."""
        if self._species_conflict:
            raise AmbiguityError(
                t"The species of the samples in {self.name} is unclear: {self._species_conflict}. "
                t"Give {Option('species')} human, mouse or rat."
            )
        return self

    def require_one_contrast(self) -> MirnaList:
        """Raise for a sample matrix, which has no contrast, and for a table with rows of several."""
        header, contrasts = self._contrasts
        if len(contrasts) > 1:
            raise AmbiguityError(
                t"{self.name} has rows of {len(contrasts):,} contrasts in `{header}` ({format_examples(contrasts, 4)})"
                t". Keep the rows of one, or remove that column to pool them."
            )
        if samples := self.results.sample_columns:
            raise InputError(
                t"{self.name} is a matrix of {format_count(len(samples), 'sample')} ({format_examples(samples, 4)}), "
                t"which needs groups: it has no fold change or p-value. Compare the groups first, with DESeq2, edgeR "
                t"or limma, and give that table. To use it as a plain list, give {Option('change_column', 'none')}."
            )
        return self

    @cached_property
    def _contrasts(self) -> Contrasts:
        return find_contrasts(self.results)

    @property
    def notes(self) -> Iterator[Note]:
        """How the table was read, with a warning where its content contradicts that."""
        species = SPECIES_NAMES[self.species]
        if self._species_conflict:
            text = t"{self.name} was read as {species}, but {self._species_conflict}. Check {Option('species')}."
            yield Note("species.ambiguous", text, "warning")
        headers = [self.results.resolved_options.change_column or "", *self._contrasts.names]
        if (header := next(filter(has_control_numerator, headers), "")) and not self.is_reversed:
            hint = t"If a positive change means higher in the controls, use {Option('reverse', True)}."
            yield Note("contrast.control_first", t"`{header:.60}` names the control first. {hint}", "warning")
        yield from self.results.parse_report
        if self._unmapped_note:
            yield self._unmapped_note
        elif self.species != HUMAN:
            firsts = [identities[0] for identities in self.identities.values()]
            mapped_count = sum(first.species == self.species and bool(first.match.name) for first in firsts)
            yield Note(
                "species.mapped",
                t"This is a {species} table. {mapped_count:,} of its {format_count(len(firsts), 'name')} "
                t"have a human orthologue, and the evidence shown is that orthologue's.",
            )

    def is_significant(self, alpha: float) -> pd.arrays.BooleanArray:
        """Return a flag for each row: missing if the table has no p-values, and false if only the row has none."""
        p_values = self.results.p_value
        return pd.array([None] * len(self.labels) if p_values is None else p_values < alpha, dtype="boolean")

    def describe_rodent_labels(self) -> Iterator[Note]:
        """Yield how to map a human table's rodent labels, for a result that omits their rows."""
        unmapped = {label: first for label, (first, *_) in self.identities.items() if first.unmapped_orthologues}
        for code, species in RODENTS.items():
            if self.species == HUMAN and (labels := [label for label in unmapped if unmapped[label].species == code]):
                hint = t"give {Option('species', species)}, and start each human name with hsa-"
                text = t"To map the {species} names ({format_examples(labels)}), {hint}."
                yield Note("species.rodent_labels", text, labels=labels)

    def describe_unresolved(self) -> Note | None:
        labels = [label or "an empty cell" for label, members in self.members.items() if not members]
        count, examples = format_count(len(labels), "name"), format_examples(labels)
        text = t"Left out, since unresolved: {count} in {self.name} ({examples})."
        return Note("names.unresolved", text, labels=labels) if labels else None


def meets_fold_change(log2_changes: np.ndarray, min_fold_change: float) -> np.ndarray:
    """Return whether each change is at least `min_fold_change` either way. The tolerance lets 0.4 meet 2.5."""
    return np.abs(log2_changes) >= np.log2(min_fold_change) - 1e-9


def _reverse_contrast(results: Results) -> Results:
    changes = results.log2_fold_change
    if changes is None and not results.direction.any():
        hint = t"Name one with {Option('change_column')}."
        raise ParameterError(t"{results.name} has no change or direction for {Option('reverse')}. {hint}")
    note = Note("contrast.reversed", "The contrast was reversed, so each change has the opposite sign to yours.")
    changes = None if changes is None else 0 - changes
    return replace(
        results, log2_fold_change=changes, direction=-results.direction, parse_report=(*results.parse_report, note)
    )
