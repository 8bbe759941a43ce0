"""The immutable data set: a miRNA axis, a disease axis, and the evidence records that associate them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Note
from mirprior.data.dates import describe_evidence_end, estimate_year
from mirprior.data.evidence import NO_TYPE, TEXT_FIELDS, Evidence
from mirprior.data.fingerprint import compute_fingerprint
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import Mirna
from mirprior.sources.source import SourcePriority
from mirprior.tables.codes import UNTYPED

MIN_DATED_PAPERS = 300
"""With fewer dated papers, those after a temporal cut-off are too few to train on."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """An immutable set of miRNA-disease associations with their evidence. `mirprior.load` returns one.

    In each array, rows are miRNAs and columns are diseases.

    Attributes
    ----------
    name : str
        The name in results, such as "HMDD 3.2".
    mirnas, diseases : tuple of str
        The name of each row, and of each column.
    mirna_records : tuple of Mirna
        The miRNA of each row, with its `accessions`, `family` and `mature` miRNAs.
    types : tuple of str
        The evidence types, in the order of the last axis of `known_tensor`.
    matrix : ndarray of bool
        Whether a non-retracted paper is directly annotated with each pair.
    known : ndarray of bool
        Whether each pair is reported for that disease, or for a narrower one.
    known_tensor : ndarray of bool
        The same for each (miRNA, disease, type).
    evidence : DataFrame
        A row for each evidence record, including the retracted ones.
    """

    name: str
    mirna_records: tuple[Mirna, ...]
    disease_records: tuple[Disease, ...]
    types: tuple[str, ...]
    all_records: Evidence
    """Every record, including the retracted and superseded ones that `records` excludes."""
    semantic_similarity: np.ndarray | None = None
    """A benchmark's published disease similarities, of shape (1 or 2, diseases, diseases). NaN where undefined."""
    misim: np.ndarray | None = None
    """A fixed functional similarity of miRNAs. It is derived from associations, so only the reproductions set it."""
    notes: tuple[Note, ...] = ()
    includes_narrower: bool = True
    """Whether a paper on a narrower disease makes a pair known. False for a benchmark, which keeps its labels."""
    end_date: date | None = None
    """The last date that its public evidence covers."""
    is_updatable: bool = False
    """Whether `mirprior data update` adds to it."""

    def __post_init__(self) -> None:
        for similarity in (self.semantic_similarity, self.misim):
            if similarity is not None:
                _set_read_only(similarity)

    def __reduce__(self) -> tuple[type, tuple]:
        """Pickle only the fields, since another thread may be computing a cached property."""
        return Dataset, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<Dataset {self.name}: {rows:,} miRNAs, {columns:,} diseases, {self.matrix.sum():,} pairs>"

    @property
    def shape(self) -> tuple[int, int]:
        """The miRNA count and the disease count."""
        return len(self.mirna_records), len(self.disease_records)

    @cached_property
    def mirnas(self) -> tuple[str, ...]:
        """The miRNA name of each row."""
        return tuple(mirna.name for mirna in self.mirna_records)

    @cached_property
    def diseases(self) -> tuple[str, ...]:
        """The disease name of each column."""
        return tuple(disease.name for disease in self.disease_records)

    @cached_property
    def disease_ids(self) -> tuple[str | None, ...]:
        """The MeSH id of each column, or None."""
        return tuple(disease.mesh_id for disease in self.disease_records)

    @cached_property
    def records(self) -> Evidence:
        """The records that are neither retracted nor superseded."""
        is_excluded = self.all_records.retracted | self.all_records.superseded
        return self.all_records.take(~is_excluded) if is_excluded.any() else self.all_records

    @cached_property
    def matrix(self) -> np.ndarray:
        """Whether any of `records` is directly annotated with each (miRNA, disease)."""
        return self.build_matrix(slice(None))

    @cached_property
    def tensor(self) -> np.ndarray:
        """Whether any of `records` is directly annotated with each (miRNA, disease, type)."""
        records = self.records
        is_typed = records.type != NO_TYPE
        tensor = np.zeros((*self.shape, len(self.types)), bool)
        tensor[records.mirna[is_typed], records.disease[is_typed], records.type[is_typed]] = True
        return _set_read_only(tensor)

    @cached_property
    def known(self) -> np.ndarray:
        """Whether each (miRNA, disease) is known: reported for that disease, or for any narrower one."""
        return self.propagate_labels(self.matrix)

    @cached_property
    def known_tensor(self) -> np.ndarray:
        """Whether each (miRNA, disease, type) is known: `tensor`, propagated to the broader diseases."""
        return self.propagate_labels(self.tensor)

    @cached_property
    def narrower_columns(self) -> dict[str, list[int]]:
        """The columns of the narrower diseases, by the key of a disease that need not be on the axis itself."""
        columns_by_key: dict[str, list[int]] = {}
        if self.includes_narrower:
            for column, disease in enumerate(self.disease_records):
                for key in disease.lineage.keys() - {disease.key}:
                    columns_by_key.setdefault(key, []).append(column)
        return columns_by_key

    def propagate_labels(self, labels: np.ndarray) -> np.ndarray:
        """Return the Boolean `labels`, of shape (miRNAs, diseases, ...), propagated to each broader disease."""
        by_disease = np.ascontiguousarray(labels.swapaxes(0, 1))
        propagated = by_disease.copy()
        for column, disease in enumerate(self.disease_records):
            if disease.key in self.narrower_columns:
                propagated[column] |= by_disease[self.narrower_columns[disease.key]].any(0)
        return _set_read_only(np.ascontiguousarray(propagated.swapaxes(0, 1)))

    @cached_property
    def is_recommendable(self) -> np.ndarray:
        """Whether each miRNA may be recommended: not withdrawn, a family, or a public label that miRBase lacks."""
        status = np.array([mirna.status for mirna in self.mirna_records])
        user_rows = self.records.mirna[self.records.priority == SourcePriority.USER]
        is_user_supplied = np.bincount(user_rows, minlength=len(status)) > 0
        return (status == "resolved") | (is_user_supplied & np.isin(status, ("unknown", "non_human")))

    @cached_property
    def has_user_records(self) -> bool:
        """Whether any record is from a user-supplied file or table."""
        return not self.all_records.is_public.all()

    @cached_property
    def has_mined_papers(self) -> bool:
        """Whether any record was extracted from an abstract."""
        return bool(self.all_records.is_mined.any())

    @cached_property
    def all_notes(self) -> tuple[Note, ...]:
        """`notes`, followed by the note `data.evidence_ends`."""
        return (*self.notes, describe_evidence_end(self.end_date, self.records.pmid, self.is_updatable))

    @property
    def provenance(self) -> dict[str, object]:
        """The name, fingerprint and last month of the data set, as results record them."""
        month = f"{self.end_date:%Y-%m}" if self.end_date else ""
        return {"data": self.name, "data_sha256": self.fingerprint, "evidence_ends": month}

    def build_matrix(self, selection: np.ndarray | slice) -> np.ndarray:
        """Return the read-only association matrix of `selection`: a mask, indices or slice of `records`."""
        matrix = np.zeros(self.shape, bool)
        matrix[self.records.mirna[selection], self.records.disease[selection]] = True
        return _set_read_only(matrix)

    @property
    def evidence(self) -> pd.DataFrame:
        """A new table with one row for each record that is not superseded. Retracted records are included."""
        return self.build_evidence_table(self.all_records.take(~self.all_records.superseded))

    def build_evidence_table(self, records: Evidence) -> pd.DataFrame:
        """Return a copy of `records` as a table, with names in place of indices."""
        return pd.DataFrame(
            {
                "mirna": np.array(self.mirnas, object)[records.mirna],
                "disease": np.array(self.diseases, object)[records.disease],
                "type": np.array([*self.types, UNTYPED], object)[records.type],
                "pmid": pd.arrays.IntegerArray(records.pmid.copy(), records.pmid == 0),
                "direction": np.array(["", "up", "down"], object)[records.direction],
                "causal": pd.arrays.BooleanArray(records.causal == 1, records.causal < 0),
                **{name: getattr(records, name).copy() for name in TEXT_FIELDS},
                "disease_id": np.array(self.disease_ids, object)[records.disease],
                "retracted": records.retracted.copy(),
            }
        )

    def select_records(self, selection: np.ndarray) -> Dataset:
        """Return a data set with the same axes, and only `selection`: a mask or indices of `records`."""
        return replace(self, all_records=self.records.take(selection))

    def drop_pairs(self, mask: Any) -> Dataset:
        """Return a data set without the records that are directly annotated with the pairs or triples in `mask`."""
        mask, records = np.asarray(mask, bool), self.all_records
        if mask.shape == self.shape:
            is_masked = mask[records.mirna, records.disease]
        elif mask.shape == (*self.shape, len(self.types)):
            is_typed = records.type != NO_TYPE
            is_masked = np.zeros(len(records), bool)
            is_masked[is_typed] = mask[records.mirna[is_typed], records.disease[is_typed], records.type[is_typed]]
        else:
            raise ParameterError(t"The mask has shape {mask.shape}. Give it the shape of `matrix` or of `tensor`.")
        # A superseded record may have a broader disease than the record that replaced it, and would leak its label.
        return replace(self, all_records=records.take(~is_masked & ~records.superseded))

    def select_before(self, pmid: int) -> Dataset:
        """Return a data set with no end date, and only the records that precede `pmid` or have no PMID."""
        earlier = self.all_records.take(self.all_records.pmid < pmid)
        return replace(self, all_records=earlier, end_date=None, is_updatable=False)

    def as_filed(self) -> Dataset:
        """Return a data set that is labelled as a published benchmark is, without propagation to broader diseases.

        Returns
        -------
        Dataset
            Its `known` equals its `matrix`.
        """
        return replace(self, includes_narrower=False)

    @cached_property
    def is_dated(self) -> bool:
        """Whether there are enough papers to train and test on temporal splits. Records with no PMID are ignored."""
        return len(self.records.papers) >= MIN_DATED_PAPERS

    @cached_property
    def paper_years(self) -> np.ndarray:
        """The estimated publication year of each distinct paper."""
        return estimate_year(self.records.papers)

    def compute_pmid_quantile(self, fraction: float) -> int:
        """Return the PMID that `fraction` of the records with a PMID precede. A `fraction` above 1 is treated as 1."""
        pmids = self.records.pmid
        return int(np.quantile(pmids[pmids > 0], min(fraction, 1))) + 1

    def extend_axes(self, mirnas: Sequence[Mirna] = (), diseases: Sequence[Disease] = ()) -> Dataset:
        """Return a data set with empty rows and columns appended. An extended axis loses its fixed similarity."""
        if not mirnas and not diseases:
            return self
        return replace(
            self,
            mirna_records=(*self.mirna_records, *mirnas),
            disease_records=(*self.disease_records, *diseases),
            semantic_similarity=None if diseases else self.semantic_similarity,
            misim=None if mirnas else self.misim,
        )

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of everything that a model or a query can read."""
        axes = self.mirna_records, self.disease_records, self.types
        similarities = self.semantic_similarity, self.misim
        return compute_fingerprint(*axes, self.includes_narrower, self.all_records, similarities)


def _set_read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
