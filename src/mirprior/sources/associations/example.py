"""The top-50 tables printed in the papers of NLPMMDA and DRMDA, as a small bundled data set."""

from datetime import date
from pathlib import Path

import pandas as pd

from mirprior.base.notes import Note
from mirprior.sources.source import Source
from mirprior.tables.associations import build_standard_rows

_DISCLAIMER = "This is a demonstration: `example` holds five cancers only. Do not plan experiments from it."


def read_printed_lists() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("printed_top50.tsv"), sep="\t", dtype=object, keep_default_na=False)


def _read(_: Path) -> pd.DataFrame:
    """Return the rows that the authors confirmed."""
    rows = read_printed_lists().query("confirmed == 'yes'")
    return build_standard_rows(
        "example", mirna=rows["mirna"], disease=rows["disease"], code=rows["type"], pmid=rows["pmids"]
    )


SOURCE = Source(
    name="example",
    title="example",
    source_type="associations",
    description="five cancers, bundled, for demonstration",
    credit="The top-50 tables of the papers on NLPMMDA and DRMDA",
    terms="Cite both papers.",
    end_date=date(2018, 3, 31),
    notes=(Note("data.demonstration", _DISCLAIMER),),
    reader=_read,
    files=(),
)
