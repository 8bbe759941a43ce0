"""Propagation of evidence records from their annotated disease to each broader disease of a data set."""

import numpy as np

from mirprior.data.dataset import Dataset


def propagate_records(data: Dataset, annotated_columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a record index and a column for each disease that a record counts for: its annotated and broader ones.

    `annotated_columns` holds the directly annotated disease of each record.
    """
    target_columns = [[column] for column in range(data.shape[1])]
    for column, disease in enumerate(data.disease_records):
        for narrower in data.narrower_columns.get(disease.key, ()):
            target_columns[narrower].append(column)
    lengths = np.array([len(columns) for columns in target_columns])
    starts = np.cumsum(lengths) - lengths
    indices = np.repeat(np.arange(len(annotated_columns)), lengths[annotated_columns])
    offsets = np.arange(len(indices)) - np.searchsorted(indices, indices)
    return indices, np.concatenate(target_columns)[starts[annotated_columns[indices]] + offsets]
