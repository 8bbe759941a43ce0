"""Every pair of a prediction, as one table."""

import numpy as np
import pandas as pd

from mirprior.base.result import attach_metadata
from mirprior.calibration.probabilities import PAIRS
from mirprior.queries.context import QueryContext
from mirprior.queries.evidence.forecast_notes import describe_probability
from mirprior.queries.evidence.types import select_best_types


def list_all_pairs(context: QueryContext) -> pd.DataFrame:
    """Return the pairs by disease, and best first within each. Text is categorical: there are millions of rows."""
    data, model = context.model.data, context.model
    is_known = context.data.known[: data.shape[0], : data.shape[1]]
    horizon = model.calibration.horizon_years[PAIRS]
    rows = np.argsort(-model.scores.T, axis=1, kind="stable").astype(np.int32).ravel()
    columns = np.repeat(np.arange(data.shape[1], dtype=np.int32), data.shape[0])
    by_mirna = zip(model.type_scores, data.known_tensor, data.known, strict=True)
    best = np.array([select_best_types(*arrays) for arrays in by_mirna], np.int8)
    ids = pd.Categorical(data.disease_ids)
    table = pd.DataFrame(
        {
            "mirna": pd.Categorical.from_codes(rows, data.mirnas),
            "disease": pd.Categorical.from_codes(columns, data.diseases),
            "disease_id": pd.Categorical.from_codes(ids.codes[columns], ids.categories),
            "score": model.scores[rows, columns],
            "probability": np.where(is_known, 1, model.probabilities)[rows, columns],
            "type": pd.Categorical.from_codes(best[rows, columns], data.types),
            "known": is_known[rows, columns],
            "recommendable": data.is_recommendable[rows],
        }
    )
    summary_columns = list(table.columns)
    for name, value in context.get_provenance_columns().items():
        table[name] = pd.Categorical.from_codes(np.zeros(len(rows), np.int8), [value])
    title, notes = context.format_title(f"All {len(table):,} pairs"), [*data.all_notes, describe_probability(horizon)]
    return attach_metadata(table, "predict", title, notes, summary_columns, context.provenance)
