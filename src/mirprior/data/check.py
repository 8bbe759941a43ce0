"""The report of `mirprior data check`: the totals of a data set, and its merged and unresolved names."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.result import attach_metadata
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE, Evidence
from mirprior.names.mesh_file import get_vocabulary
from mirprior.sources.source import Source
from mirprior.tables.codes import UNTYPED


class _Row(NamedTuple):
    section: str
    name: str
    record_count: int
    detail: str = ""


def check_dataset(data: Dataset, sources: Iterable[Source] = ()) -> pd.DataFrame:
    """Return the totals of `data`, the row counts of each of `sources`, and each merged or unresolved name."""
    records = data.all_records.take(~data.all_records.superseded)
    names = sorted([*_describe_diseases(data, records), *_describe_mirnas(data, records)], key=lambda row: row.section)
    rows = [*_count_totals(data, records), *_count_by_source(records, sources), *names]
    table = pd.DataFrame(rows, columns=["section", "name", "count", "detail"])
    return attach_metadata(table, "check", f"How {data.name} was read", data.all_notes)


def _count_totals(data: Dataset, records: Evidence) -> Iterator[_Row]:
    def count_selected(name: str, selected: np.ndarray) -> _Row:
        return _Row("total", name, int(selected.sum()), f"{selected.mean():.1%}")

    is_descriptor = np.array([disease.mesh_id is not None for disease in data.disease_records])[records.disease]
    is_in_hierarchy = np.array([disease.in_hierarchy for disease in data.disease_records])[records.disease]
    is_family = np.array([mirna.status == "ambiguous" for mirna in data.mirna_records])[records.mirna]
    yield _Row("total", "pieces of evidence", len(records))
    yield _Row("total", "miRNAs", data.shape[0], f"from {len(set(records.mirna_label)):,} labels")
    yield _Row("total", "diseases", data.shape[1], f"from {len(set(records.disease_label)):,} labels")
    yield _Row("total", "pairs", int(data.matrix.sum()), f"{data.known.sum():,} with the broader diseases")
    yield _Row("total", "papers", len(records.papers))
    yield _Row("total", "retracted papers", len(set(records.pmid[records.retracted])), "shown, and not counted")
    yield count_selected("evidence on a MeSH descriptor", is_descriptor)
    yield count_selected("evidence on a child of one", is_in_hierarchy & ~is_descriptor)
    yield count_selected("evidence outside MeSH", ~is_in_hierarchy)
    yield count_selected("evidence on a family alone", is_family)
    for index, evidence_type in (*enumerate(data.types), (NO_TYPE, UNTYPED)):
        yield count_selected(f"type {evidence_type}", records.type == index)


def _count_by_source(records: Evidence, sources: Iterable[Source]) -> Iterator[_Row]:
    for title, count in pd.Series(records.source).value_counts(sort=False).items():
        yield _Row("source", title, count, "in use, without what a richer source repeats")
    for source in sources:
        if source.row_counter:
            for outcome, count in source.row_counter(source.directory).items():
                yield _Row("source", f"rows of {source.title}", count, outcome)


def _describe_diseases(data: Dataset, records: Evidence) -> Iterator[_Row]:
    headings = get_vocabulary().headings
    for column, labels in pd.Series(records.disease_label).groupby(records.disease):
        disease = data.disease_records[column]
        if labels.nunique() > 1:
            yield _Row("merged disease", disease.name, len(labels), "; ".join(sorted(set(labels))))
        if not disease.mesh_id:
            parents = "; ".join(headings.get(key, key) for key, steps in disease.lineage.items() if steps == 1)
            yield _Row("child disease" if parents else "unresolved disease", disease.name, len(labels), parents)


def _describe_mirnas(data: Dataset, records: Evidence) -> Iterator[_Row]:
    for row, labels in pd.Series(records.mirna_label).groupby(records.mirna):
        mirna = data.mirna_records[row]
        if mirna.status != "resolved" or labels.nunique() > 1:
            status = "merged" if mirna.status == "resolved" else mirna.status
            yield _Row(f"{status} miRNA", mirna.name, len(labels), "; ".join(sorted(set(labels))))
