"""Resolution of names to the rows and columns of a data set, and the columns that are relevant to a disease."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mirprior.base.errors import UnresolvedNameError
from mirprior.data.dataset import Dataset
from mirprior.names.disease_errors import build_disease_error
from mirprior.names.disease_key import compute_search_key
from mirprior.names.diseases import Disease, build_disease, find_related_concepts, resolve_disease
from mirprior.names.mature import MatureIndex
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.mirbase import MirBase, Mirna, get_pooled_name
from mirprior.names.mirnas import MirnaMatch, get_mirna_record, resolve_mirna
from mirprior.sources.reference.mirbase import load_local_mirbase, load_mature_index

_MIN_KNOWN_MIRNAS = 10
_MAX_ALTERNATIVES = 2
NOT_CHECKED = "not checked, since miRBase is not here: run `mirprior data fetch mirbase-22`"


class ResolvedDisease(NamedTuple):
    disease: Disease
    column: int | None
    """None if it is not on the axis."""


class ResolvedMirna(NamedTuple):
    mirna: Mirna
    row: int | None
    """None if it is not on the axis."""


class EntityIndex:
    """The rows and columns of a data set, by name and by key.

    A benchmark may list one entity twice. Its key then maps to the entry with more associations.
    """

    def __init__(
        self,
        data: Dataset,
        get_mirbase: Callable[[], MirBase | None] = load_local_mirbase,
        get_mature_index: Callable[[], MatureIndex] = load_mature_index,
    ) -> None:
        self.data = data
        self.get_mature_index = get_mature_index
        self._get_mirbase = get_mirbase
        self.is_saved = get_mirbase is not load_local_mirbase
        """Whether its miRBase is that of a saved prediction."""
        rows_by_degree = np.argsort(data.matrix.sum(1), kind="stable").tolist()
        columns_by_degree = np.argsort(data.matrix.sum(0), kind="stable").tolist()
        self.row_by_key = {data.mirna_records[row].key: row for row in rows_by_degree}
        self.column_by_key = {data.disease_records[column].key: column for column in columns_by_degree}
        self._row_by_name = {name.casefold(): row for row, name in enumerate(data.mirnas)}
        self._column_by_name = {name.casefold(): column for column, name in enumerate(data.diseases)}

    @cached_property
    def mirbase(self) -> MirBase | None:
        return self._get_mirbase()

    @cached_property
    def unseen_mirnas(self) -> dict[Mirna, int]:
        """The miRNAs of miRBase that are not in the data set, each with its index in sorted order."""
        mirnas = self.mirbase.mirnas.values() if self.mirbase else ()
        unseen = sorted(mirna for mirna in mirnas if mirna.status == "resolved" and mirna.key not in self.row_by_key)
        return {mirna: index for index, mirna in enumerate(unseen)}

    def resolve_disease(self, text: str) -> ResolvedDisease:
        """Return the disease that `text` names, or raise `UnresolvedNameError`."""
        column = self._column_by_name.get(text.strip().casefold())
        if column is None:
            match = resolve_disease(text)
            column = self.column_by_key.get(match.id or compute_search_key(text))
            if column is None and match.id:
                return ResolvedDisease(build_disease(match.id), None)
            if column is None:
                raise build_disease_error(text, match.choices, self.count_known_mirnas)
        return ResolvedDisease(self.data.disease_records[column], column)

    def get_disease_name(self, key: str) -> str:
        """Return the name of the disease with `key`."""
        column = self.column_by_key.get(key)
        return get_vocabulary().headings.get(key, key) if column is None else self.data.diseases[column]

    def count_known_mirnas(self, key: str) -> int:
        """Return the count of known miRNAs of the disease with `key`."""
        if key in self.column_by_key:
            return int(self.data.known[:, self.column_by_key[key]].sum())
        return int(self.data.matrix[:, self.data.narrower_columns.get(key, [])].any(1).sum())

    def find_studied_alternatives(self, disease: Disease) -> dict[str, int]:
        """Return well-studied diseases named like `disease`, which has no evidence, with their known miRNA counts."""
        counts = {key: self.count_known_mirnas(key) for key in find_related_concepts(disease)}
        studied = [key for key, count in counts.items() if count >= _MIN_KNOWN_MIRNAS][:_MAX_ALTERNATIVES]
        return {self.get_disease_name(key): counts[key] for key in studied}

    def resolve_mirna(self, text: str, matches: list[MirnaMatch] | None = None) -> ResolvedMirna:
        """Return the one miRNA of `text`, or of its precomputed `matches`. For a family, raise with its members."""
        matches = matches or self.match_mirna(text)
        members = self.list_mirnas(text, matches)
        if len(members) != 1:
            raise _build_mirna_error(text, matches)
        return ResolvedMirna(members[0], self._row_by_name.get(members[0].name.casefold()))

    def match_mirna(self, label: str) -> list[MirnaMatch]:
        """Return the matches of `label` in miRBase, or without miRBase in the data set's records and labels."""
        if self.mirbase:
            return resolve_mirna(label, self.mirbase)
        if (row := self._row_by_alias.get(label.strip().upper())) is not None:
            return [self._build_match(row, "")]
        return [self._verify_match(match) for match in resolve_mirna(label, None)]

    def list_mirnas(self, label: str, matches: list[MirnaMatch], is_human: bool = True) -> list[Mirna]:
        """Return the miRNAs that `label` denotes. A name that only the data set has is included, and a family not."""
        row = self._row_by_name.get(label.strip().casefold())
        if is_human and row is not None and self.data.mirna_records[row].status != "ambiguous":
            return [self.data.mirna_records[row]]
        return [self.get_mirna(match) for match in matches if match.name]

    def get_mirna(self, match: MirnaMatch) -> Mirna:
        row = self.row_by_key.get(match.name)
        return get_mirna_record(match, self.mirbase) if row is None else self.data.mirna_records[row]

    def _verify_match(self, match: MirnaMatch) -> MirnaMatch:
        if not match.name:
            return match
        row = self.row_by_key.get(match.name, self._row_by_alias.get(match.name))
        if row is None:
            return match._replace(status="unknown").append_note(NOT_CHECKED)
        return self._build_match(row, match.arm, match.note)

    def _build_match(self, row: int, arm: str, note: str = "") -> MirnaMatch:
        mirna = self.data.mirna_records[row]
        if mirna.status == "ambiguous":
            return MirnaMatch("ambiguous", note="a family; name its members")
        return MirnaMatch(mirna.status, mirna.key, ";".join(mirna.accessions), arm, note)

    @cached_property
    def _row_by_alias(self) -> dict[str, int]:
        """The row of each accession, and of each former name that occurs as the label of a record."""
        rows: dict[str, int] = {}
        for row, mirna in enumerate(self.data.mirna_records):
            rows |= dict.fromkeys([*mirna.accessions, *(mature.accession for mature in mirna.mature)], row)
        records = self.data.all_records
        labels = set(zip(records.mirna_label, records.mirna.tolist(), records.family, strict=True))
        return rows | {get_pooled_name(label): row for label, row, family in labels if not family}


def _build_mirna_error(text: str, matches: list[MirnaMatch]) -> UnresolvedNameError:
    choices = [name for match in matches for name in (match.choices or [match.name]) if name]
    hint = f"Choose one of: {', '.join(choices)}." if choices else "Give a name such as hsa-miR-21-5p."
    return UnresolvedNameError(t"{text[:100]!r} is {matches[0].note}. {hint}", choices)


def get_direct_columns(data: Dataset, resolved: ResolvedDisease) -> list[int]:
    """Return the columns whose records make a pair known for the disease `resolved`: its column and the narrower."""
    narrower = data.narrower_columns.get(resolved.disease.key, [])
    return narrower if resolved.column is None else [resolved.column, *narrower]


def get_related_columns(data: Dataset, resolved: ResolvedDisease) -> list[int]:
    """Return the columns of the parents of `resolved`. Higher ancestors, such as Neoplasms, would relate everything.

    In a benchmark, whose labels are not propagated, its narrower diseases and its duplicate entry are related too.
    """
    disease, direct_columns = resolved.disease, set(get_direct_columns(data, resolved))
    return [
        column
        for column, other in enumerate(data.disease_records)
        if column not in direct_columns and (disease.lineage.get(other.key) == 1 or disease.key in other.lineage)
    ]
