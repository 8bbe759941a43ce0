"""MISIM, the published functional similarity. It is derived from associations, so only the reproductions use it."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_table

_BASE_URL = f"{GITHUB_URL}/compbiolover/CC-Singlecell/360530c512e1f89c9e3268fca42935e8a9a4f48c"


def _read(directory: Path) -> pd.DataFrame:
    with zipfile.ZipFile(directory / "misim.zip") as archive:
        names = read_table(zipfile.Path(archive, "microRNA name.xls"), ["mirna"], has_header=False)["mirna"].tolist()
        values = np.loadtxt(io.BytesIO(archive.read("miRNA similarity matrix.txt")))
    return pd.DataFrame(values, names, names)


SOURCE = Source(
    name="misim-1",
    title="MISIM",
    source_type="reference",
    description="the functional similarity that both papers used",
    credit="MISIM, Cui lab (Wang et al. 2010, Bioinformatics)",
    terms="Cite it; the Cui lab's terms apply.",
    reader=_read,
    files=(
        SourceFile(
            "misim-1/misim.zip",
            "9fa997fa7cad4b3e5c3f5c006217c934983be197613b23dfa974e29233cc27ae",
            [
                "http://www.cuilab.cn/files/images/cuilab/misim.zip",
                f"{_BASE_URL}/Data/miRNA-data/miRNA-similarity-data.zip",
            ],
        ),
    ),
)
