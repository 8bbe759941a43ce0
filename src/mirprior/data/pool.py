"""Pooling of data sets. Where they have records of the same paper, those with the best source priority are used."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mirprior.base import limits
from mirprior.base.notes import Note
from mirprior.base.text import format_count
from mirprior.data.build import build_axes, index_keys
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE, Evidence
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import Mirna
from mirprior.sources.source import SourcePriority
from mirprior.tables.codes import EVIDENCE_TYPES


def pool_datasets(parts: Sequence[Dataset]) -> Dataset:
    """Return one data set with the union of the axes of `parts`, and their records without cross-source duplicates."""
    if len(parts) == 1:
        return parts[0]
    name = " + ".join(dict.fromkeys(part.name for part in parts))
    # The public source with the best priority names a disease, so that adding data never changes a name.
    by_precedence = sorted(parts, key=_get_naming_precedence)
    all_mirnas = (mirna._replace(name=mirna.key) for part in by_precedence for mirna in part.mirna_records)
    all_diseases = (disease for part in by_precedence for disease in part.disease_records)
    mirnas, diseases = build_axes(name, all_mirnas, all_diseases)
    limits.check_size(sum(len(part.all_records) for part in parts), limits.MAX_ROWS, "evidence records", name)
    types = tuple(
        evidence_type for evidence_type in EVIDENCE_TYPES if any(evidence_type in part.types for part in parts)
    )
    mapped = [map_records(part, mirnas, diseases, types) for part in parts]
    records = _resolve_duplicates(Evidence.concatenate(mapped), diseases)
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    if paper_count := len(set(records.pmid[records.superseded])):
        message = t"Your rows supersede the curated records of {format_count(paper_count, 'paper')}."
        notes += (Note("data.superseded_papers", message, paper_count=paper_count),)
    is_updatable = any(part.is_updatable for part in parts)
    end_date = max((part.end_date for part in parts if part.end_date), default=None)
    return Dataset(name, mirnas, diseases, types, records, notes=notes, end_date=end_date, is_updatable=is_updatable)


def map_records(part: Dataset, mirnas: Sequence[Mirna], diseases: Sequence[Disease], types: Sequence[str]) -> Evidence:
    """Return the records of `part` with their indices in the given axes. A type that `types` lacks is dropped."""
    records, row_by_key, column_by_key = part.all_records, index_keys(mirnas), index_keys(diseases)
    rows = np.array([row_by_key[mirna.key] for mirna in part.mirna_records])[records.mirna]
    columns = np.array([column_by_key[disease.key] for disease in part.disease_records])[records.disease]
    type_indices = np.array([*(types.index(name) if name in types else NO_TYPE for name in part.types), NO_TYPE])
    return replace(records, mirna=rows, disease=columns, type=type_indices[records.type])


def mark_retracted(data: Dataset, pmids: np.ndarray) -> Dataset:
    records = data.all_records
    return replace(data, all_records=replace(records, retracted=records.retracted | np.isin(records.pmid, pmids)))


def _get_naming_precedence(part: Dataset) -> tuple[int, str]:
    public = part.all_records.priority[part.all_records.is_public]
    return (int(public.min()), part.name) if len(public) else (len(SourcePriority), "")


def _resolve_duplicates(records: Evidence, diseases: Sequence[Disease]) -> Evidence:
    """Drop each duplicate of a public record. Mark one of a user's record as superseded: it is only trained on."""
    is_user = records.priority == SourcePriority.USER
    is_duplicate = _find_duplicates(records, ~is_user, diseases)
    # Mined records are never added to a curated paper.
    is_duplicate |= records.is_mined & np.isin(records.pmid, records.pmid[~records.is_mined & ~is_user])
    is_superseded = records.superseded | _find_duplicates(records, is_user, diseases)
    return replace(records, superseded=is_superseded).take(~is_duplicate)


def _find_duplicates(records: Evidence, is_candidate: np.ndarray, diseases: Sequence[Disease]) -> np.ndarray:
    """Return whether each record duplicates one in the mask `is_candidate` that has a better priority.

    The candidate has the same paper, the same miRNA or family, and the same or a narrower disease. A record with
    another or a narrower disease than the candidate's is no duplicate: dropping it would make a reported pair look new.
    """
    table = pd.DataFrame({name: getattr(records, name) for name in ("pmid", "mirna", "disease", "family")})
    table["priority"], has_paper = records.priority, records.pmid > 0
    best_priority = records.priority[is_candidate].min(initial=len(SourcePriority))
    others = table[has_paper & (records.priority > best_priority)].reset_index(names="record")
    candidates = table[has_paper & is_candidate].drop_duplicates()

    same_mirna = others.merge(candidates, on=["pmid", "mirna"], suffixes=("", "_candidate"))
    same_family = others[others["family"] != ""].merge(candidates, on=["pmid", "family"], suffixes=("", "_candidate"))
    overlaps = pd.concat([same_mirna, same_family])
    overlaps = overlaps[overlaps["priority_candidate"] < overlaps["priority"]]

    is_duplicate = np.zeros(len(records), bool)
    for index, column, candidate_column in overlaps[["record", "disease", "disease_candidate"]].to_numpy().tolist():
        is_duplicate[index] |= diseases[column].key in diseases[candidate_column].lineage
    return is_duplicate
