"""The FANTOM5 atlas of miRNA expression in primary cells."""

from pathlib import Path

import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_matrix, read_table

_BASE_URL = f"{GITHUB_URL}/saorisakaue/MIGWAS/3de75127d42d87f6d44e3bd96543a7fd0fcd3b6f"
_EXCLUDED_SAMPLE = r"\(nuclear|cytosolic|response to|infection|treated with|induction|stimulated|H9 Embryonic"
"""Matches the description of a sample that is not of whole, untreated cells."""
_REPLICATE = r",? *(?:donor|pool|biol_rep|rep) ?\d+| \(GEA\d+\)|, adult"


def _read(directory: Path) -> pd.DataFrame:
    """Return the median counts per million over donors, of each mature miRNA (rows) in each cell type (columns)."""
    counts = read_matrix(directory / "human.srna.cpm.csv")
    samples = read_table(directory / "human.srna.samples.tsv", ["name", "sample", "description"], "\t", "utf-8-sig")
    descriptions = samples.set_index("name")["description"]
    descriptions = descriptions[~descriptions.str.contains(_EXCLUDED_SAMPLE)]
    cell_types = descriptions.str.replace(_REPLICATE, "", regex=True).map(_format_cell_type)
    return counts.T.groupby(cell_types).median().T


def _format_cell_type(cell_type: str) -> str:
    """Convert "Fibroblast - Cardiac" to "fibroblast (cardiac)". Markers such as CD4+ keep their capitals."""
    words = [word.lower() if word.istitle() and len(word) > 1 else word for word in cell_type.split()]
    cell, _, origin = " ".join(words).partition(" - ")
    return f"{cell} ({origin})" if origin else cell


SOURCE = Source(
    name="fantom5",
    title="FANTOM5",
    source_type="reference",
    description="expression in primary cell types",
    credit="FANTOM5 (de Rie et al. 2017, Nat Biotechnol)",
    terms="Reported to be CC BY 4.0.",
    reader=_read,
    files=(
        SourceFile(
            "fantom5/human.srna.cpm.csv",
            "ba311b3e79ca27891f75b8ef379681c69877159941e54657fc6b262834b1f9d3",
            [f"{_BASE_URL}/data/human.srna.cpm.csv"],
        ),
        SourceFile(
            "fantom5/human.srna.samples.tsv",
            "bd2e5f5abd37c3a811bfc238723b26a948e84c7c3b4e8ee6b1008858c2c620db",
            [f"{_BASE_URL}/data/human.srna.samples.tsv"],
        ),
    ),
)
