"""Seeded synthetic data with HMDD's skew, at ten times its size."""

import numpy as np
import pandas as pd

from mirprior.names.vocabulary import is_mesh, load_bundled_vocabulary

TYPE_FREQUENCIES = {
    "other": 0.24,
    "target gene": 0.29,
    "tissue_expression_up": 0.25,
    "circulation": 0.13,
    "genetics": 0.07,
    "epigenetics": 0.02,
}


def _sample_power_law(rng: np.random.Generator, names: list[str], row_count: int, offset: float) -> np.ndarray:
    """Return `row_count` of `names`: each once, and the rest with a frequency that is a power law of its rank."""
    weights = (np.arange(len(names)) + offset) ** -1.25
    sample = rng.choice(len(names), row_count - len(names), p=weights / weights.sum())
    return rng.permutation(names)[rng.permutation(np.concatenate([np.arange(len(names)), sample]))]


def generate_associations(
    row_count: int = 350_000, mirna_count: int = 3000, disease_count: int = 7000, seed: int = 0
) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    headings = sorted(name for concept, name in load_bundled_vocabulary().headings.items() if is_mesh(concept))
    labels = [*headings, *(f"{name}, Variant" for name in headings)][:disease_count]
    mirnas = [f"hsa-mir-{20_000 + index // 2}{'ab'[index % 2]}" for index in range(mirna_count)]
    pmids = 12_000_000 + 90 * rng.integers(row_count * 6 // 10, size=row_count)
    return pd.DataFrame(
        {
            "mirna": _sample_power_law(rng, mirnas, row_count, 40),
            "disease": _sample_power_law(rng, labels, row_count, 25),
            "type": rng.choice(list(TYPE_FREQUENCIES), row_count, p=list(TYPE_FREQUENCIES.values())),
            "pmid": pmids,
            "causality": np.where(rng.random(row_count) < 0.19, "yes", "no"),
            "description": [
                f"A made-up sentence of about the usual length stands in for the finding of paper {pmid}."
                for pmid in pmids
            ],
        }
    )


def generate_sparse_associations() -> pd.DataFrame:
    """Return data just under the limits, with as many miRNAs and diseases as rows."""
    return generate_associations(row_count=6300, mirna_count=6300, disease_count=6300)


def generate_results_table(names: list[str], seed: int = 0) -> pd.DataFrame:
    """Return a table for `names` in the format of DESeq2."""
    rng = np.random.default_rng(seed)
    log_fold_changes = rng.normal(size=len(names))
    columns = {
        "baseMean": rng.gamma(1, 300, len(names)),
        "log2FoldChange": log_fold_changes,
        "padj": np.exp(-2 * log_fold_changes**2),
    }
    return pd.DataFrame(columns, index=names)
