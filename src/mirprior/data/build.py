"""Building a Dataset from one source's rows of labels. Each label is resolved once, and dropped rows are reported."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product

import pandas as pd

from mirprior.base import limits
from mirprior.base.errors import FormatError
from mirprior.base.notes import Note
from mirprior.base.text import format_count, format_examples
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE, Evidence
from mirprior.data.families import select_members
from mirprior.names.diseases import Disease, build_disease
from mirprior.names.mirbase import MirBase, Mirna
from mirprior.names.mirnas import get_mirna_family, resolve_mirna_records
from mirprior.sources.source import SourcePriority
from mirprior.tables.codes import EVIDENCE_TYPES, parse_causality, parse_direction, parse_evidence_type
from mirprior.tables.columns.pmids import parse_pmids
from mirprior.tables.layout.detection import MISSING_VALUES

_LABELS_PER_NAME = 3
"""Several labels may resolve to one name, so the limits on labels are higher by this factor."""

type _Record = tuple[int, Mirna, str, str, int, int]
"""The input row, miRNA, arm, family, PMID and type index of one record."""


def build_dataset(
    name: str,
    rows: pd.DataFrame,
    mirbase: MirBase | None,
    notes: Iterable[Note] = (),
    priority: SourcePriority = SourcePriority.USER,
) -> Dataset:
    """Return the data set of `rows`, which has the text columns in `tables.associations.COLUMNS`."""
    is_incomplete = rows["mirna"].str.lower().isin(MISSING_VALUES) | rows["disease"].str.lower().isin(MISSING_VALUES)
    dropped_labels, rows = rows["mirna"][is_incomplete], rows[~is_incomplete].reset_index(drop=True)
    if rows.empty:
        raise FormatError(t"{name} has no row with both a miRNA and a disease. Check its columns.")
    limits.check_size(rows["mirna"].nunique(), _LABELS_PER_NAME * limits.MAX_MIRNAS, "miRNA names", name)
    limits.check_size(rows["disease"].nunique(), _LABELS_PER_NAME * limits.MAX_DISEASES, "disease names", name)

    types_by_code = {
        code: {parse_evidence_type(part) for part in re.split(r"[;,|]", code)} for code in rows["code"].unique()
    }
    pmids_by_cell = {cell: parse_pmids(cell) for cell in rows["pmid"].unique()}
    unknown_codes = rows["code"][[None in types_by_code[code] for code in rows["code"]]]
    invalid_pmids = rows["pmid"][
        [not pmids_by_cell[cell] and cell.lower() not in MISSING_VALUES for cell in rows["pmid"]]
    ]
    row_notes = (
        _describe_cells("data.incomplete_rows", "Left out, for lack of a miRNA or a disease", dropped_labels),
        _describe_cells("data.unknown_codes", "Kept without a type, since the code is unknown", unknown_codes),
        _describe_cells("data.invalid_pmids", "Kept without a PMID, since it is not one", invalid_pmids),
    )

    types = tuple(
        value for value in EVIDENCE_TYPES if any(value in code_types for code_types in types_by_code.values())
    )
    type_indices_by_code = {
        code: [index for index, evidence_type in enumerate(types) if evidence_type in code_types] or [NO_TYPE]
        for code, code_types in types_by_code.items()
    }
    records = list(islice(_iter_records(rows, pmids_by_cell, type_indices_by_code, mirbase), limits.MAX_ROWS + 1))
    limits.check_size(len(records), limits.MAX_ROWS, "evidence records", name)
    row_indices, record_mirnas, arms, families, pmids, type_indices = zip(*records, strict=True)

    disease_by_label = _resolve_diseases(rows)
    mirnas, diseases = build_axes(name, record_mirnas, disease_by_label.values())
    row_by_key, column_by_key = index_keys(mirnas), index_keys(diseases)

    rows = rows.iloc[list(row_indices)]
    stated_direction = rows["direction"].map(cache(parse_direction))
    evidence = Evidence.from_columns(
        mirna=[row_by_key[mirna.key] for mirna in record_mirnas],
        disease=[column_by_key[disease_by_label[label].key] for label in rows["disease"]],
        type=type_indices,
        pmid=pmids,
        direction=stated_direction.where(stated_direction != 0, rows["code"].map(cache(parse_direction))),
        causal=rows["causal"].map(cache(parse_causality)),
        priority=priority,
        arm=arms,
        family=families,
        mirna_label=rows["mirna"],
        disease_label=rows["disease"],
        source=name,
        **rows[["sentence", "code", "reference"]],
    )
    return Dataset(name, mirnas, diseases, types, evidence, notes=(*notes, *filter(None, row_notes)))


def _iter_records(
    rows: pd.DataFrame, pmids: dict[str, list[int]], type_indices: dict[str, list[int]], mirbase: MirBase | None
) -> Iterator[_Record]:
    """Yield the records of `rows`. `pmids` and `type_indices` map the cells of the `pmid` and `code` columns.

    A row that names a family is assigned to the members that `select_members` returns, or else to the family.
    """
    mirnas_by_label = {label: resolve_mirna_records(label, mirbase) for label in rows["mirna"].unique()}
    for row, (label, pmid_cell, code, sentence) in enumerate(rows[["mirna", "pmid", "code", "sentence"]].to_numpy()):
        for (mirna, arm), pmid in product(mirnas_by_label[label], pmids[pmid_cell] or [0]):
            family = get_mirna_family(mirna.key, mirbase)
            names = select_members(mirna.key, family, sentence, pmid) if family else []
            members = [resolve_mirna_records(member_name, mirbase)[0][0] for member_name in names]
            for member, type_index in product(members or [mirna], type_indices[code]):
                yield row, member, arm, mirna.key if family else "", pmid, type_index


def build_axes(
    name: str, mirnas: Iterable[Mirna], diseases: Iterable[Disease]
) -> tuple[tuple[Mirna, ...], tuple[Disease, ...]]:
    """Return the first of `mirnas` and of `diseases` with each key, sorted by name. `name` is for the limit errors."""
    mirna_axis = sorted(_deduplicate(mirnas))
    disease_axis = sorted(_deduplicate(diseases), key=lambda disease: disease.name.casefold())
    limits.check_size(len(mirna_axis), limits.MAX_MIRNAS, "miRNAs", name)
    limits.check_size(len(disease_axis), limits.MAX_DISEASES, "diseases", name)
    limits.check_size(len(mirna_axis) * len(disease_axis), limits.MAX_PAIRS, "possible pairs", name)
    return tuple(mirna_axis), tuple(disease_axis)


def index_keys(axis: Iterable[Mirna | Disease]) -> dict[str, int]:
    return {entity.key: index for index, entity in enumerate(axis)}


def _deduplicate[Entity: (Mirna, Disease)](entities: Iterable[Entity]) -> Iterable[Entity]:
    first_by_key: dict[str, Entity] = {}
    for entity in entities:
        first_by_key.setdefault(entity.key, entity)
    return first_by_key.values()


def _resolve_diseases(rows: pd.DataFrame) -> dict[str, Disease]:
    """Return the disease of each label, sorted by label so that its record does not depend on the order of `rows`."""
    broader = rows.sort_values("broader").drop_duplicates("disease", keep="last").set_index("disease")["broader"]
    return {label: build_disease(label, broader[label]) for label in sorted(broader.index)}


def _describe_cells(code: str, problem: str, cells: pd.Series) -> Note | None:
    row_count, examples = len(cells), format_examples(cells.unique()[:3], quote=repr)
    message = t"{problem}: {format_count(row_count, 'row')}, such as {examples}."
    return Note(code, message, row_count=row_count) if row_count else None
