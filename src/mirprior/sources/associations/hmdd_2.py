"""HMDD 2.0."""

from datetime import date
from pathlib import Path

import pandas as pd

from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Source, SourceFile, SourcePriority
from mirprior.sources.strict import read_table
from mirprior.tables.associations import build_standard_rows

_BASE_URL = f"{GITHUB_URL}/a96123155/MDA-GCNFTG/9daa30016c4784e34bd47fdac1e38a28bedaae15"


def _read(directory: Path) -> pd.DataFrame:
    table = read_table(directory / "alldata.xlsx", ["number", "mirna", "disease", "pmid", "sentence"], has_header=False)
    return build_standard_rows("HMDD 2.0", **table.drop(columns="number"))


SOURCE = Source(
    name="hmdd-2.0",
    title="HMDD 2.0",
    source_type="associations",
    description="curated papers, without types",
    credit="HMDD 2.0, Cui lab (Li et al. 2014, Nucleic Acids Res)",
    terms=HMDD_TERMS,
    end_date=date(2013, 6, 30),
    priority=SourcePriority.CURATED_EARLIER,
    reader=_read,
    files=(
        SourceFile(
            "hmdd-2.0/alldata.xlsx",
            "e223edc093c46f48c45a3277dc77f291724e1182de3f6defefa6b25957c9562e",
            [f"{_BASE_URL}/data/database/HMDD2_alldata.xlsx"],
        ),
    ),
)
