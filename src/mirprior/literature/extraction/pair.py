"""The unit of extraction: one miRNA and one disease in one paper."""

from typing import NamedTuple

import pandas as pd

from mirprior.tables.associations import build_standard_rows

FINDING = "finding"
MENTION = "mention"


class Pair(NamedTuple):
    pmid: int
    mirna: str
    """The current name with genomic copies pooled, such as hsa-mir-29c, or a family name."""
    disease: str
    disease_id: str
    level: str
    type: str
    direction: str
    sentence: str
    arm: str
    species: str


def to_standard_rows(source: str, pairs: pd.DataFrame) -> pd.DataFrame:
    labels = [f"{mirna}-{arm}" if arm else mirna for mirna, arm in zip(pairs["mirna"], pairs["arm"], strict=True)]
    return build_standard_rows(
        source,
        mirna=labels,
        disease=pairs["disease_id"].tolist(),
        code=pairs["type"].tolist(),
        pmid=[str(pmid) for pmid in pairs["pmid"]],
        direction=pairs["direction"].tolist(),
        sentence=pairs["sentence"].tolist(),
    )
