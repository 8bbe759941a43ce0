"""The subset of a data set that a model may be trained and calibrated on.

An excluded record still makes a pair known, and is still an input of scoring. It never affects the trained weights
or the calibration.
"""

from dataclasses import replace

import numpy as np

from mirprior.data.dataset import MIN_DATED_PAPERS, Dataset
from mirprior.data.evidence import NO_TYPE, Evidence

_MAX_PAIRS_PER_PAPER = 200
"""A paper with more pairs is a screen or a database. HMDD's largest has about a hundred."""


def select_training_subset(data: Dataset) -> Dataset:
    """Return the records with a PMID, without screens, and without user-supplied ones if the public ones suffice.

    The axes of the result hold only the entities in those records. If `data` is undated, return it unchanged.
    """
    if not data.is_dated:
        return data
    records = data.all_records
    is_eligible = records.is_public if _has_enough_public_papers(records) else ~records.superseded
    subset = records.take(is_eligible & (records.pmid > 0) & ~records.retracted)
    return _restrict_axes(data, subset.take(~find_screen_records(subset)))


def select_public_subset(data: Dataset) -> Dataset | None:
    """Return the public records of `data`, if it has user-supplied records and training excludes them."""
    records = data.all_records
    if data.has_user_records and _has_enough_public_papers(records):
        return _restrict_axes(data, records.take(records.is_public))
    return None


def _has_enough_public_papers(records: Evidence) -> bool:
    pmids = records.pmid[records.is_public & ~records.retracted]
    return len(np.unique(pmids[pmids > 0])) >= MIN_DATED_PAPERS


def find_screen_records(records: Evidence) -> np.ndarray:
    """Return whether each record is from a screen. All are false if too few papers would remain without screens."""
    pmids, papers, record_counts = np.unique(records.pmid, return_inverse=True, return_counts=True)
    is_screen = (pmids > 0) & (record_counts > _MAX_PAIRS_PER_PAPER)
    # Only these papers can have too many pairs, so only their pairs are counted.
    is_large = is_screen[papers]
    triples = np.unique(np.stack([papers[is_large], records.mirna[is_large], records.disease[is_large]]), axis=1)
    is_screen &= np.bincount(triples[0], minlength=len(pmids)) > _MAX_PAIRS_PER_PAPER
    if np.sum((pmids > 0) & ~is_screen) < MIN_DATED_PAPERS:
        return np.zeros(len(records), bool)
    return is_screen[papers]


def _restrict_axes(data: Dataset, records: Evidence) -> Dataset:
    """Return `data` with `records` as its evidence, and only the miRNAs, diseases and types that occur in them."""
    rows, mirna = np.unique(records.mirna, return_inverse=True)
    columns, disease = np.unique(records.disease, return_inverse=True)
    used_types = np.unique(records.type[records.type != NO_TYPE])
    type_index = np.where(records.type == NO_TYPE, NO_TYPE, np.searchsorted(used_types, records.type))
    records = replace(records, mirna=mirna, disease=disease, type=type_index, superseded=np.zeros(len(records), bool))
    return replace(
        data,
        mirna_records=tuple(data.mirna_records[row] for row in rows),
        disease_records=tuple(data.disease_records[column] for column in columns),
        types=tuple(data.types[index] for index in used_types),
        all_records=records,
        semantic_similarity=None,
        misim=None,
    )
