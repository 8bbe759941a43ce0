"""HMDD 4.0. Its file supplements HMDD 3.2, and does not contain it."""

from datetime import date
from pathlib import Path

import pandas as pd

from mirprior.sources.source import HMDD_TERMS, Source, SourceFile
from mirprior.tables.associations import read_associations
from mirprior.tables.io.files import read_file


def _read(directory: Path) -> pd.DataFrame:
    """The hash and layout of the file are unconfirmed, so it is read as a user-supplied table is."""
    return read_associations(read_file(directory / "alldata_v4.txt")).rows


SOURCE = Source(
    name="hmdd-4.0",
    title="HMDD 4.0",
    source_type="associations",
    description="HMDD 3.2 and its later papers; some miRNA names are reported damaged",
    credit="HMDD 4.0, Cui lab",
    terms=HMDD_TERMS,
    end_date=date(2023, 3, 31),
    base_sources=("hmdd-3.2",),
    reader=_read,
    files=(
        SourceFile(
            "hmdd-4.0/alldata_v4.txt",
            "79492eb7cb2b5d9982fdcaa8a55b308ca969afa31a9238f740eb2a2d0bf93e51",
            ["http://www.cuilab.cn/static/hmdd3/data/alldata_v4.txt"],
            is_confirmed=False,
        ),
    ),
)
