"""The dated papers that support the links, with their counts and ages."""

import numpy as np
from scipy import sparse

from mirprior.data.dataset import Dataset
from mirprior.models.default.arrays import build_indicator


class PaperTriples:
    """Parallel arrays, with one entry per distinct (paper, miRNA, disease) triple.

    If a paper annotates a miRNA with a disease and with a narrower disease, only the narrower one is counted. Records
    with no PMID are excluded.
    """

    def __init__(self, data: Dataset, selection: np.ndarray, subtree: sparse.csr_array) -> None:
        """`selection` is a mask over the records, and `subtree` is `Relations.subtree`."""
        records = data.records
        self._shape = data.shape[::-1]
        self._subtree = subtree
        selection = selection & (records.pmid > 0)
        pmids, paper = np.unique(records.pmid[selection], return_inverse=True)
        mentions, mention = np.unique(paper * data.shape[0] + records.mirna[selection], return_inverse=True)
        direct = build_indicator(mention, records.disease[selection], (len(mentions), data.shape[1]))
        subtree_counts = direct.multiply(direct @ subtree.T)
        mention, self.disease = (subtree_counts == 1).nonzero()
        paper, self.mirna = np.divmod(mentions[mention], data.shape[0])

        self.age = 1 - (paper + 1) / max(len(pmids), 1)
        """The fraction of all papers that are later."""
        self.fraction = 1 / np.bincount(paper)[paper]
        """The reciprocal of the paper's count of triples."""

    def compute_weights(self, half_life: float) -> np.ndarray:
        """Return time-decayed weights. A paper with many triples has less weight per triple, but more in total."""
        return np.sqrt(self.fraction) * 0.5 ** (self.age / half_life)

    def sum_by_pair(self, weights: np.ndarray) -> sparse.csr_array:
        """Return the sums of `weights`, of shape (diseases, miRNAs)."""
        return sparse.csr_array((weights.astype(np.float32), (self.disease, self.mirna)), shape=self._shape)

    def sum_by_mirna(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.mirna, weights, self._shape[1])

    def sum_by_disease(self, weights: np.ndarray) -> np.ndarray:
        """Return the sum of `weights` over each disease and its narrower diseases."""
        return self._subtree @ np.bincount(self.disease, weights, self._shape[0])

    def find_first_reports(self, propagate: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each pair's disease and miRNA, and the age of its first paper. `propagate` adds broader diseases."""
        triple, disease = np.arange(len(self.age)), self.disease
        if propagate:
            triple, disease = sparse.csr_array(self._subtree.T)[self.disease].nonzero()
        # The triples are ordered by paper, so sorting by (pair, triple) puts each pair's earliest triple first.
        pairs = disease.astype(np.int64) * self._shape[1] + self.mirna[triple]
        pairs, triple = np.divmod(np.sort(pairs * len(self.age) + triple), max(len(self.age), 1))
        is_first = np.diff(pairs, prepend=-1) > 0
        diseases, mirnas = np.divmod(pairs[is_first], self._shape[1])
        return diseases, mirnas, self.age[triple[is_first]]
