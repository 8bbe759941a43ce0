"""The list and the background of an enrichment test, and its result."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.errors import InputError, ParameterError
from mirprior.base.notes import Note, Option
from mirprior.base.result import attach_metadata
from mirprior.base.text import format_count, format_examples
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import EntityIndex
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import EnrichQuery
from mirprior.queries.inputs.mirna_list import MirnaList, meets_fold_change
from mirprior.queries.parameters import DEFAULT_ALPHA, TableQuery
from mirprior.tables.io.files import Upload
from mirprior.tables.results import ListSource
lazy from mirprior.queries.enrich.statistics import compute_enrichment, count_publications

_MAX_HIT_FRACTION = 0.95
"""A table in which this fraction of the rows pass is assumed to be filtered, so it is not used as the background."""
_METHOD_NOTE = Note(
    "enrich.method",
    "The order is by z_score: whether the list's miRNAs have more papers on the disease than equally studied miRNAs "
    "of the background. Judge a row by weighted_fdr: a large overlap is usual for any well-studied miRNAs.",
)
_BACKGROUND_HINT = t"Give all the miRNAs that you measured as {Option('background')}."


class _Background(NamedTuple):
    name: str
    mirnas: set[str]
    note: Note | None = None


def run_enrich(context: QueryContext, query: EnrichQuery) -> pd.DataFrame:
    data = context.data
    input_list = MirnaList(query.source, context.index, query).require_mapping().require_one_contrast()
    background_list = _read_background(input_list, context.index, query)
    is_selected, criteria = _select_rows(input_list, query)
    if not is_selected.any():
        raise InputError(t"No row of {input_list.name} has {criteria}, so there is no list to test.")
    labels = list(np.array(input_list.labels, object)[is_selected])
    selected = {mirna.name for label in labels for mirna in input_list.members[label]}
    background = _choose_background(data, input_list, background_list, query)

    notes = [*data.all_notes, *input_list.notes, input_list.describe_unresolved()]
    if criteria:
        notes.append(Note("enrich.selection", t"The list is the {format_count(len(labels), 'row')} with {criteria}."))
    notes.append(background.note)
    if outside := sorted(selected - background.mirnas):
        amount = format_count(len(outside), "miRNA")
        text = t"Left out, since not in the background: {amount} ({format_examples(outside)})."
        notes.append(Note("enrich.outside_background", text, mirnas=outside))
    selected &= background.mirnas
    if not selected:
        raise InputError(
            t"No miRNA of the list in {input_list.name} is resolved and in the background. Check the names."
        )
    if selected == background.mirnas:
        raise ParameterError(t"The list is its own background. {_BACKGROUND_HINT}")
    list_size, background_size = len(selected), len(background.mirnas)
    text = t"{format_count(list_size, 'miRNA')} against a background of {background_size:,} ({background.name})."
    notes.append(Note("enrich.sizes", text, list_size=list_size))
    probes = [mirnas & selected for mirnas in _group_by_measurement(input_list, labels)]
    if redundant := _find_redundant_mirnas(data, probes):
        text = (
            t"The miRNAs of one row or sequence are one measurement, so z_score uses the most published and omits "
            t"{format_count(len(redundant), 'other')} ({format_examples(sorted(redundant))})."
        )
        notes.append(Note("enrich.redundant_mirnas", text, mirnas=sorted(redundant)))

    table = compute_enrichment(data, selected, background.mirnas, redundant)
    summary_columns = ["disease", "overlap", "disease_size", "z_score", "weighted_p", "weighted_fdr"]
    significant_count = int((table["weighted_fdr"] < DEFAULT_ALPHA).sum())
    if not significant_count:
        text = t"No disease is enriched: none has a weighted_fdr under {DEFAULT_ALPHA}, so no row is a finding."
        notes.append(Note("enrich.not_significant", text, "warning"))
    if dependent_count := int(table["depends_on_family"].sum()):
        summary_columns.append("depends_on_family")
        text = (
            t"depends_on_family marks {dependent_count:,} of {format_count(significant_count, 'significant disease')}, "
            t"which would fail with one miRNA of each family. A family is often regulated and published as a whole, "
            t"so its members are not independent evidence."
        )
        notes.append(Note("enrich.depends_on_family", text, "warning"))
    return attach_metadata(
        table[: query.top].assign(data=data.name, evidence_ends=data.provenance["evidence_ends"]),
        "enrich",
        f"Disease enrichment in {input_list.name}: {data.name}",
        [*notes, _METHOD_NOTE],
        summary_columns,
        {**data.provenance, "input": input_list.name, "background": background.name},
        detail_columns=["mirnas"],
    )


def _read_background(input_list: MirnaList, index: EntityIndex, query: EnrichQuery) -> MirnaList | None:
    """Read the names in `query.background`. If it is the input, its sheet and name column are the input's."""
    if query.background is None:
        return None
    if _is_same_source(query.background, query.source):
        return input_list
    names_only = TableQuery(species=query.species, change_column="none", p_column="none")
    try:
        return MirnaList(query.background, index, names_only).require_mapping()
    except InputError as error:
        hint = t"{Option('sheet')} and {Option('mirna_column')} apply to it only if it is the list's own file."
        raise type(error)(t"In {Option('background')}: {error.note} ({hint})") from error


def _is_same_source(first: ListSource, second: ListSource) -> bool:
    if isinstance(first, str | PathLike) and isinstance(second, str | PathLike):
        return Path(first).expanduser().resolve() == Path(second).expanduser().resolve()
    if isinstance(first, Upload) and isinstance(second, Upload):
        return first.content == second.content
    return first is second


def _select_rows(input_list: MirnaList, query: EnrichQuery) -> tuple[np.ndarray, str]:
    """Return the mask of the rows that make up the list, and its criteria as a phrase, empty if there are none."""
    results, name = input_list.results, input_list.name
    is_selected, criteria = np.ones(len(input_list.labels), bool), []
    if results.p_value is not None:
        is_selected &= results.p_value < query.alpha
        criteria.append(f"an {'adjusted' if results.p_is_adjusted else 'unadjusted'} p-value below {query.alpha:g}")
    if query.min_fold_change > 1:
        if results.log2_fold_change is None:
            raise ParameterError(t"No fold change was found in {name}. Name its column with {Option('change_column')}.")
        is_selected &= meets_fold_change(results.log2_fold_change, query.min_fold_change)
        criteria.append(f"a change of at least {query.min_fold_change:g}-fold")
    is_results_table = results.has_numbers_without_p or results.log2_fold_change is not None
    if is_results_table and not criteria and query.p_column is None:
        raise ParameterError(
            t"{name} looks like a table of results, but no p-value was found in it. Name that column with "
            t"{Option('p_column')}, choose rows with {Option('min_fold_change')}, or give {Option('p_column', 'none')} "
            t"to take every row."
        )
    if query.direction != "both":
        if not results.direction.any():
            raise ParameterError(t"No direction was found in {name}. Name a column with {Option('change_column')}.")
        is_selected &= results.direction == (1 if query.direction == "up" else -1)
        criteria.append(f"the direction {query.direction}")
    return is_selected, " and ".join(criteria)


def _choose_background(
    data: Dataset, input_list: MirnaList, background_list: MirnaList | None, query: EnrichQuery
) -> _Background:
    """Return `background_list` if given, else the input table if it is unfiltered, else all miRNAs of `data`."""
    if background_list is not None:
        note = None if background_list is input_list else background_list.describe_unresolved()
        return _Background(background_list.name, {mirna.name for mirna in background_list.mirnas}, note)
    results, name, hit_fraction = input_list.results, input_list.name, None
    if results.p_value is not None:
        hit_fraction = (results.p_value < max(query.alpha, DEFAULT_ALPHA)).mean()
    elif results.log2_fold_change is not None and query.min_fold_change > 1:
        hit_fraction = meets_fold_change(results.log2_fold_change, query.min_fold_change).mean()
    text = t"A list can be enriched for the diseases of a tissue merely because its miRNAs are expressed there. "
    if hit_fraction is not None:
        if hit_fraction < _MAX_HIT_FRACTION:
            return _Background(name, {mirna.name for mirna in input_list.mirnas})
        text = t"{hit_fraction:.0%} of the rows of {name} are hits, so it is not its own background. {text}"
    mirnas = set(np.array(data.mirnas, object)[data.matrix.any(1) & data.is_recommendable])
    return _Background(f"all of {data.name}", mirnas, Note("enrich.no_background", text + _BACKGROUND_HINT))


def _group_by_measurement(input_list: MirnaList, labels: Sequence[str]) -> list[set[str]]:
    """Return the miRNA names of each of `labels`. Labels of one sequence share a set."""
    groups: dict[str, set[str]] = {}
    for label in labels:
        mature = input_list.identities[label][0].mature
        names = groups.setdefault(mature.sequence if mature else label, set())
        names.update(mirna.name for mirna in input_list.members[label])
    return list(groups.values())


def _find_redundant_mirnas(data: Dataset, probes: list[set[str]]) -> set[str]:
    """Return the miRNAs that are not the most published member of any of `probes`, each a row's miRNA names."""
    if all(len(probe) <= 1 for probe in probes):
        return set()
    counts = dict(zip(data.mirnas, count_publications(data), strict=True))
    return set().union(*probes) - {
        max(sorted(probe), key=lambda name: counts.get(name, 0)) for probe in probes if probe
    }
