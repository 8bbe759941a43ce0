"""The observed evidence, in the representations that several feature groups share.

A name is *studied* if it has directly annotated evidence. Only studied names are neighbours, and only they enter a
total or a fraction. Other names can be scored, but adding or deleting one changes no other pair's features.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from scipy import sparse

from mirprior.data.dataset import Dataset
from mirprior.data.training import find_screen_records
from mirprior.models.default.arrays import build_indicator, clear_diagonal, scale_rows
from mirprior.models.default.disease_similarity import DiseaseSimilarity
from mirprior.models.default.null_model import MirnaOdds, Moments, NullModel
from mirprior.models.default.papers import PaperTriples
from mirprior.models.default.relations import Relations

NORM_SMOOTHING = 5
"""Added to a profile's squared norm, so that one shared link does not make two low-degree names similar."""
_DEGREE_BANDWIDTH = 0.2
"""Of the degree kernel, on the squared difference of log degrees: a miRNA with twice the degree has weight 0.1."""


class FeatureContext:
    """In a (miRNAs, miRNAs) matrix, `weights[a, b]` is the weight of neighbour a for miRNA b."""

    def __init__(self, data: Dataset, relations: Relations, is_dated: bool, omitted: Collection[str] = ()) -> None:
        self.data = data
        self.relations = relations
        self.is_dated = is_dated
        self.omitted = omitted
        """The feature groups that an ablation omits."""

        # A screen makes its pairs known, but does not measure how much a name is studied.
        self.is_counted = ~find_screen_records(data.records) if is_dated else np.ones(len(data.records), bool)
        direct_links = self.build_links(self.is_counted)
        mirna_odds = MirnaOdds(direct_links)
        self.direct = NullModel(direct_links, mirna_odds)
        """The directly annotated links. Disease neighbourhoods use these, so that no paper is counted twice."""
        self.propagated = NullModel(self.propagate(self.build_links(slice(None))), mirna_odds)
        """The links, propagated to all broader diseases. miRNA neighbourhoods use these."""

        self.mirna_degrees = direct_links.sum(0)
        self.log_mirna_degrees = np.log(self.mirna_degrees + 0.5)
        self.studied_mirnas = self.mirna_degrees > 0
        self.studied_diseases = self.direct.degrees > 0

        self.family = scale_rows(relations.family, self.studied_mirnas)
        self.cluster = scale_rows(relations.cluster, self.studied_mirnas)
        self.seed = scale_rows(relations.seed, self.studied_mirnas)
        self.relation_counts = self.family + self.cluster + self.seed
        self.related_mirnas = self.relation_counts.sign()

    def build_links(self, selection: np.ndarray | slice) -> sparse.csr_array:
        """Return the (diseases, miRNAs) indicator of the direct annotations of the records in `selection`."""
        records = self.data.records
        return build_indicator(records.disease[selection], records.mirna[selection], self.data.shape[::-1])

    def propagate(self, links: sparse.csr_array) -> sparse.csr_array:
        return (self.relations.subtree @ links).sign()

    def apply_degree_kernel(self, weights: sparse.csr_array) -> sparse.csr_array:
        """Return `weights`, decayed by the difference between the degrees of the neighbour and the miRNA."""
        cells = weights.tocoo()
        kernel = _compute_degree_kernel(self.log_mirna_degrees[cells.row] - self.log_mirna_degrees[cells.col])
        return sparse.csr_array((cells.data * kernel, (cells.row, cells.col)), shape=weights.shape)

    def sum_over_degree_kernel(self, evidence: sparse.csr_array) -> np.ndarray:
        """Return, per row and miRNA, the sum of the other miRNAs' `evidence`, weighted by similarity of degree."""
        log_degrees, mirna_classes = np.unique(self.log_mirna_degrees, return_inverse=True)
        studied = np.flatnonzero(self.studied_mirnas)
        members = build_indicator(studied, mirna_classes[studied], (len(mirna_classes), len(log_degrees)))
        by_class = (evidence @ members) @ _compute_degree_kernel(np.subtract.outer(log_degrees, log_degrees))
        return by_class.take(mirna_classes, axis=1) - evidence.toarray() * self.studied_mirnas

    @cached_property
    def papers(self) -> PaperTriples:
        return PaperTriples(self.data, self.is_counted, self.relations.subtree)

    @cached_property
    def normalised(self) -> Moments:
        """The direct links, normalised so that a link of a low-degree disease has more weight."""
        return self.direct.raw.scale((self.direct.degrees + 1) ** -0.5)

    @cached_property
    def disease_similarity(self) -> DiseaseSimilarity:
        return DiseaseSimilarity(self.relations, self.studied_diseases)

    @cached_property
    def disease_profile_norms(self) -> np.ndarray:
        """A studied name's profile is its vector of standardised residuals from the null model."""
        profiles = self.direct.standardised.compute_residuals(slice(None))
        profiles[~self.studied_diseases] = 0
        profiles *= self.studied_mirnas
        return compute_profile_norms(profiles)

    def compute_mirna_correlations(self) -> np.ndarray:
        """Correlate the profiles. They are sparse minus low rank, so no dense (diseases, miRNAs) array is needed."""
        observed, expected, _ = self.direct.standardised
        diseases = expected.diseases * self.studied_diseases[:, None]
        mirnas = expected.mirnas * self.studied_mirnas[:, None]
        # (O - D M')' (O - D M') = O'O + C M' + M C', where C = M D'D / 2 - O'D.
        cross = mirnas @ (diseases.T @ diseases) / 2 - observed.T @ diseases
        products = np.hstack([cross, mirnas]) @ np.hstack([mirnas, cross]).T
        gram = sparse.coo_array(observed.T @ observed)
        products[gram.row, gram.col] += gram.data
        norms = np.sqrt(products.diagonal() + NORM_SMOOTHING)
        products /= norms
        products /= norms[:, None]
        return products

    @cached_property
    def similar_mirnas(self) -> np.ndarray:
        """The weights of the miRNAs with similar link profiles."""
        weights = self.compute_mirna_correlations()
        for row in weights:  # By row, to avoid allocating a second matrix.
            row[:] = to_neighbour_weights(row)
        return clear_diagonal(weights)


def compute_profile_norms(profiles: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", profiles, profiles) + NORM_SMOOTHING)


def to_neighbour_weights(correlations: np.ndarray) -> np.ndarray:
    """Cube the positive `correlations`, so that a few strong ones outweigh many weak ones, and scale 0.37 to 1."""
    weights = np.maximum(correlations, 0)
    weights *= 20 * weights * weights
    return weights


def _compute_degree_kernel(log_degree_differences: np.ndarray) -> np.ndarray:
    return np.exp(-log_degree_differences * log_degree_differences / _DEGREE_BANDWIDTH)
