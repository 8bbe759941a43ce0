"""A one-sided test of whether a disease's miRNAs are over-represented in a list."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

from mirprior.base.statistics import adjust_p_values
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import count_distinct_papers
from mirprior.data.propagation import propagate_records
from mirprior.queries.parameters import DEFAULT_ALPHA

CONTINUITY_CORRECTION = 0.5
"""Half the score of one paper. It is subtracted from the list's total score, which is discrete."""
SCORE_PENALTY = 0.25
"""The ridge penalty on the score's coefficient. It keeps the estimate finite under complete separation."""
_INTERCEPT_PENALTY = 1e-3
_SLOPE_PENALTY = 0.1
_KNOT_PENALTY = 1.0
_KNOT_COUNT = 4
_BATCH_SIZE = 16
"""Diseases that are fitted together. Their arrays fit in the processor's cache."""
_MAX_ITERATIONS = 200
_TOLERANCE = 1e-5
"""On the largest change that a Newton step makes in a log odds."""
_MIN_SIGNED_ROOT = 1e-3
"""Below this magnitude of r, the term log(u / r) / r is numerically 0 / 0 and is omitted."""
_Z_SCORE_DECIMALS = 6
"""Diseases with equal paper counts tie exactly after rounding, whichever batch they were fitted in."""


class LogisticFit(NamedTuple):
    """A batch of penalised logistic regressions at their optima. The first axis of each array is the batch."""

    coefficients: np.ndarray
    log_odds: np.ndarray
    log_likelihood: np.ndarray
    information: np.ndarray


class WeightedTest:
    """A conditional test of list membership against paper counts, given how much each miRNA has been studied.

    For each disease, membership is regressed on the covariates and on the square root of the miRNA's paper count for
    that disease (its score). The statistic is the modified signed likelihood root r* of the score's coefficient. Its
    normal tail is the double saddlepoint approximation to the tail of the list's total score, among lists with the
    same covariate totals, so it allows for sparse and skewed counts.

    Parameters
    ----------
    paper_counts
        Shape (miRNAs, diseases), with a row for each miRNA of the background.
    publication_counts
        Each miRNA's papers on all diseases.
    disease_counts
        Each miRNA's directly annotated diseases.
    """

    def __init__(self, paper_counts: np.ndarray, publication_counts: np.ndarray, disease_counts: np.ndarray) -> None:
        self.scores = np.sqrt(paper_counts.T, dtype=float, order="C")
        log_counts = np.log1p(publication_counts)
        knots = np.linspace(log_counts.min(), log_counts.max(), _KNOT_COUNT + 2)[1:-1]
        self.covariates = np.column_stack(
            [
                np.ones(len(log_counts)),
                log_counts - log_counts.mean(),
                np.log1p(disease_counts) - log_counts,
                np.maximum(log_counts[:, None] - knots, 0),
            ]
        )
        self.penalties = np.array([_INTERCEPT_PENALTY, _SLOPE_PENALTY, _SLOPE_PENALTY, *[_KNOT_PENALTY] * _KNOT_COUNT])
        products = np.einsum("ij,ik->ijk", self.covariates, self.covariates)
        self._covariate_products = products.reshape(len(log_counts), -1)

    def fit_null_model(self, in_list: np.ndarray) -> LogisticFit:
        """Regress `in_list` on the covariates alone, as a batch of one whose score is zero for every miRNA."""
        initial = np.zeros(len(self.penalties) + 1)
        initial[0] = np.log((in_list.sum() + 0.5) / ((~in_list).sum() + 0.5))
        return self._fit_batch(in_list, np.zeros((1, len(in_list))), initial, correction=0)

    def compute_z_scores(self, in_list: np.ndarray, disease_indices: np.ndarray) -> np.ndarray:
        """Return r* for each of `disease_indices`, given the Boolean mask `in_list` over the background."""
        null_fit = self.fit_null_model(in_list)
        null_log_determinant = np.linalg.slogdet(null_fit.information[0, :-1, :-1]).logabsdet
        z_scores = np.empty(len(disease_indices))
        for start in range(0, len(disease_indices), _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            scores = self.scores[disease_indices[batch]]
            fit = self._fit_batch(in_list, scores, null_fit.coefficients[0], CONTINUITY_CORRECTION)
            effect = fit.coefficients[:, -1]
            signed_root = np.sign(effect) * np.sqrt(2 * np.maximum(fit.log_likelihood - null_fit.log_likelihood, 0))
            wald = effect * np.exp((np.linalg.slogdet(fit.information).logabsdet - null_log_determinant) / 2)
            is_stable = np.abs(signed_root) > _MIN_SIGNED_ROOT
            signed_root[is_stable] += np.log(wald[is_stable] / signed_root[is_stable]) / signed_root[is_stable]
            z_scores[batch] = signed_root
        return z_scores.round(_Z_SCORE_DECIMALS)

    def _fit_batch(
        self, in_list: np.ndarray, scores: np.ndarray, initial: np.ndarray, correction: float
    ) -> LogisticFit:
        """Fit one regression for each row of `scores`, whose coefficient is the last, by damped Newton steps.

        `correction` is subtracted from the list's total score. A step that would change a log odds by at most m is
        scaled by log(1 + m) / m, which always increases a logistic likelihood and so needs no line search.
        """
        covariates, penalties = self.covariates, np.append(self.penalties, SCORE_PENALTY)
        batch_size, covariate_count = len(scores), covariates.shape[1]
        coefficients = np.tile(initial, (batch_size, 1))
        observed = np.column_stack([np.tile(in_list @ covariates, (batch_size, 1)), scores @ in_list - correction])
        log_odds = coefficients[:, :-1] @ covariates.T + coefficients[:, -1:] * scores
        information = np.empty((batch_size, covariate_count + 1, covariate_count + 1))
        for _ in range(_MAX_ITERATIONS):
            probabilities = expit(log_odds)
            variances = probabilities * (1 - probabilities)
            weighted_scores = variances * scores
            information[:, :-1, :-1] = (variances @ self._covariate_products).reshape(batch_size, covariate_count, -1)
            information[:, -1, :-1] = information[:, :-1, -1] = weighted_scores @ covariates
            information[:, -1, -1] = np.vecdot(weighted_scores, scores)
            information += np.diag(penalties)
            expected = np.column_stack([probabilities @ covariates, np.vecdot(probabilities, scores)])
            gradient = observed - expected - penalties * coefficients
            step = np.linalg.solve(information, gradient[..., None])[..., 0]
            change = step[:, :-1] @ covariates.T + step[:, -1:] * scores
            max_change = np.abs(change).max(1, keepdims=True) + 1e-12
            damping = np.log1p(max_change) / max_change
            coefficients += damping * step
            log_odds += damping * change
            if max_change.max() < _TOLERANCE:
                break
        log_partition = (np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))).sum(1)
        log_likelihood = np.vecdot(coefficients, observed) - log_partition - coefficients**2 @ penalties / 2
        return LogisticFit(coefficients, log_odds, log_likelihood, information)


def compute_enrichment(
    data: Dataset, selected: Set[str], background: Set[str], redundant: Set[str] = frozenset()
) -> pd.DataFrame:
    """Return a row for each disease that shares a miRNA with `selected`, in descending order of `z_score`.

    Parameters
    ----------
    data
        The evidence.
    selected
        The names of the list's miRNAs, a subset of `background`.
    background
        The names of all miRNAs that could have been in the list.
    redundant
        Names that the weighted test omits, because another miRNA represents the same measurement.
    """
    names = np.array(data.mirnas, object)
    in_list, in_background, is_redundant = (
        np.array([name in group for name in names]) for group in (selected, background, redundant)
    )
    columns = np.flatnonzero(data.known[in_background].any(0))
    known = data.known[:, columns]
    overlap, disease_size = known[in_list].sum(0), known[in_background].sum(0)

    # A miRNA with no paper has a score of zero for every disease, so it carries no information.
    rows = np.flatnonzero(in_background & ~is_redundant & data.matrix.any(1))
    paper_counts, publication_counts = count_papers(data), count_publications(data)

    def run_weighted_test(test_rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
        if not len(indices) or not len(test_rows):
            return np.zeros(len(indices))
        counts = paper_counts[np.ix_(test_rows, columns[indices])]
        test = WeightedTest(counts, publication_counts[test_rows], data.matrix[test_rows].sum(1))
        return test.compute_z_scores(in_list[test_rows], np.arange(len(indices)))

    z_scores, overlapping = np.zeros(len(columns)), np.flatnonzero(overlap)
    z_scores[overlapping] = run_weighted_test(rows, overlapping)
    weighted_p = np.where(overlap > 0, norm.sf(z_scores), 1)
    weighted_fdr = adjust_p_values(weighted_p)

    # A significant disease is tested again with one miRNA of each family, against the same p-value cutoff.
    significant, depends_on_family = np.flatnonzero(weighted_fdr < DEFAULT_ALPHA), np.zeros(len(columns), bool)
    if duplicates := _find_family_duplicates(data, rows[in_list[rows]], publication_counts):
        retested_p = norm.sf(run_weighted_test(np.setdiff1d(rows, duplicates), significant))
        depends_on_family[significant] = retested_p >= DEFAULT_ALPHA * len(significant) / len(columns)
    table = pd.DataFrame(
        {
            "disease": np.array(data.diseases, object)[columns],
            "disease_id": np.array(data.disease_ids, object)[columns],
            "overlap": overlap,
            "disease_size": disease_size,
            "list_size": len(selected),
            "background_size": len(background),
            "z_score": z_scores,
            "weighted_p": weighted_p,
            "weighted_fdr": weighted_fdr,
            "depends_on_family": depends_on_family,
            "mirnas": ["; ".join(names[in_list & is_known]) for is_known in known.T],
            "fold_enrichment": overlap / (disease_size * len(selected) / len(background)),
        }
    )
    # Among ties, the narrower disease comes first: a broader one with the same score only inherits its papers.
    ancestor_counts = np.array([len(data.disease_records[column].lineage) for column in columns], int)
    order = np.lexsort((-ancestor_counts, -z_scores))
    return table.iloc[order[overlap[order] > 0]]


def count_papers(data: Dataset) -> np.ndarray:
    """Return the distinct papers of each (miRNA, disease), narrower diseases included. A known pair has at least 1."""
    record_indices, columns = propagate_records(data, data.records.disease)
    pairs = data.records.mirna[record_indices] * data.shape[1] + columns
    counts = count_distinct_papers(pairs, data.records.pmid[record_indices], data.matrix.size)
    return np.maximum(counts.reshape(data.shape), data.known)


def count_publications(data: Dataset) -> np.ndarray:
    """Return each miRNA's distinct papers, or its number of diseases if that is larger, as it is without PMIDs."""
    return np.maximum(data.records.count_papers(data.records.mirna, data.shape[0]), data.matrix.sum(1))


def _find_family_duplicates(data: Dataset, rows: np.ndarray, publication_counts: np.ndarray) -> list[int]:
    """Return those of `rows` that are not the most published of their miRBase family among `rows`."""
    ordered = rows[np.argsort(-publication_counts[rows], kind="stable")]
    families = pd.Series([data.mirna_records[row].family for row in ordered], dtype=object)
    return ordered[families.duplicated() & families.astype(bool)].tolist()
