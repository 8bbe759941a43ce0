"""The PMIDs of retracted papers, and of their retraction notices."""

from datetime import date
from pathlib import Path

import numpy as np

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_table

_BASE_URL = f"{GITHUB_URL}/jmillanacosta/retractable/f9d6d1394b9770e9e519173a4459026f635ca62c"


def _read(directory: Path) -> np.ndarray:
    urls = read_table(directory / "uris.csv", ["uri", "original"])["original"]
    pmids = urls.str.extract(r"/MED/(\d+)$", expand=False).dropna()
    return np.unique(pmids.to_numpy(np.int64))


def load_retracted_pmids() -> np.ndarray:
    """Return the PMIDs of the list, or none if it is not in the data directory."""
    if not SOURCE.is_present:
        return np.zeros(0, np.int64)
    return get_or_compute("retractions", SOURCE.fetch(), lambda: Bundle(None, {"pmids": SOURCE.read()})).arrays["pmids"]


SOURCE = Source(
    name="retractions",
    title="Retractable",
    source_type="reference",
    description="retracted papers, which are shown and not counted",
    credit="Retractable (J. Millan Acosta), from Europe PMC",
    terms="CC0.",
    end_date=date(2024, 8, 31),
    reader=_read,
    files=(
        SourceFile(
            "retractions/uris.csv",
            "6d0f9046f63d60b820d7604c5a6868bf6331cdf84d9980d9629e05fd568a94d1",
            [f"{_BASE_URL}/data/uris/uris.csv"],
        ),
    ),
)
