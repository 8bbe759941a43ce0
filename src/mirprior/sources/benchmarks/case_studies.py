"""The lists that DRMDA's case studies are checked against."""

from pathlib import Path

import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_table

_BASE_URL = f"{GITHUB_URL}/wengelearning/MDHGI/d98c13448700998bcaa1aa64d8111a5f013dcd73"


def _read(directory: Path) -> pd.DataFrame:
    paths = directory / "dbdemc.txt", directory / "mir2disease.txt"
    tables = [read_table(path, ["mirna", "disease"], "\t", has_header=False) for path in paths]
    return pd.concat(tables, ignore_index=True)


SOURCE = Source(
    name="case-studies",
    title="case-studies",
    source_type="reference",
    description="the lists that confirm DRMDA's case studies",
    credit="Extracts of dbDEMC and miR2Disease",
    terms="Cite both; their own terms apply.",
    reader=_read,
    files=(
        SourceFile(
            "case-studies/dbdemc.txt",
            "166ebc2c5d5fcded20cbacf39726acb5174e10ae51ea612e52087746341fa581",
            [f"{_BASE_URL}/Data/known%20miRNA%20disease%20associations%20in%20dbDEMC.txt"],
        ),
        SourceFile(
            "case-studies/mir2disease.txt",
            "3d876acc4fca8e3629a4d35a3f4825b63b7a3bc576e9d859eea36dc10861dc8b",
            [f"{_BASE_URL}/Data/known%20miRNA%20disease%20associations%20in%20miR2Disease.txt"],
        ),
    ),
)
