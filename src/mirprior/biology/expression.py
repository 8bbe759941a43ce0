"""Expression of mature miRNAs, in reads per million (RPM), from two atlases of cell types, tissues and fluids."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.biology.availability import ensure_available
from mirprior.names.mirbase import MatureMirna
from mirprior.sources.expression import fantom5, mirmine
from mirprior.sources.reference import mirbase
from mirprior.sources.source import Source

SOURCES = (fantom5.SOURCE, mirmine.SOURCE)
MIN_EXPRESSED_RPM = 10.0
"""The usual threshold for a miRNA that qPCR measures reliably."""
MIN_BLOOD_RPM = 1.0
"""In the median sample of plasma or serum, where a few miRNAs of red cells account for most of the reads."""
BLOOD_FLUIDS = ("plasma", "serum")
UNSAMPLED_ORGANS = {"D006331": "heart muscle", "D009422": "healthy brain", "D001523": "healthy brain"}
"""The organs that neither atlas sampled, by the MeSH ids of heart, nervous system and mental diseases."""


class ExpressionLevel(NamedTuple):
    tissue: str
    """A cell type, tissue or fluid."""
    rpm: float
    """The median over the samples of `tissue`."""
    source: str

    @property
    def is_blood(self) -> bool:
        return self.tissue in BLOOD_FLUIDS


class Atlas(NamedTuple):
    title: str
    tissues: list[str]
    rows: Mapping[str, int]
    """The row index in `rpm`, by the accession of a mature miRNA."""
    rpm: np.ndarray
    """Shape (mature miRNAs, tissues)."""


class ExpressionSummary(NamedTuple):
    """Statistics over the tissues of all atlases."""

    max_rpm: float = np.nan
    mean_rpm: float = np.nan
    blood_rpm: float = np.nan
    """The maximum of plasma and serum."""


class Expression:
    """The available atlases. A mature miRNA that none of them lists has NaN, which means unknown, not absent."""

    def __init__(self) -> None:
        sources = SOURCES if ensure_available(mirbase.SOURCE) else ()
        self.atlases = [_load_atlas(source, source.directory) for source in sources if ensure_available(source)]
        self._summaries = _summarise_atlases(self.atlases) if self.atlases else {}

    def get_levels(self, mature: MatureMirna) -> list[ExpressionLevel]:
        """Return the level of `mature` in each tissue of each atlas, in descending order of RPM."""
        levels = [
            ExpressionLevel(tissue, rpm, atlas.title)
            for atlas in self.atlases
            if mature.accession in atlas.rows
            for tissue, rpm in zip(atlas.tissues, atlas.rpm[atlas.rows[mature.accession]].tolist(), strict=True)
        ]
        return sorted(levels, key=lambda level: -level.rpm)

    def get_summary(self, mature: MatureMirna) -> ExpressionSummary:
        return self._summaries.get(mature.accession, ExpressionSummary())


def _summarise_atlases(atlases: Sequence[Atlas]) -> dict[str, ExpressionSummary]:
    tables = [pd.DataFrame(atlas.rpm[list(atlas.rows.values())], list(atlas.rows), atlas.tissues) for atlas in atlases]
    rpm = pd.concat(tables, axis=1)
    columns = rpm.max(axis=1), rpm.mean(axis=1), rpm.filter(items=BLOOD_FLUIDS).max(axis=1)
    return {accession: ExpressionSummary(*values) for accession, *values in zip(rpm.index, *columns, strict=True)}


@lru_cache(maxsize=len(SOURCES))
def _load_atlas(source: Source, directory: Path) -> Atlas:
    """Return the atlas of `source`. `directory` is only part of the in-memory cache key."""
    bundle = get_or_compute("atlas", source.name, lambda: _read_atlas(source))
    return Atlas(source.title, bundle.meta["tissues"], bundle.meta["rows"], bundle.arrays["rpm"])


def _read_atlas(source: Source) -> Bundle:
    rpm = source.read()
    accessions = map(mirbase.load_mature_index().get_accession, rpm.index)
    rows = {accession: row for row, accession in enumerate(accessions) if accession}
    return Bundle({"tissues": list(rpm.columns), "rows": rows}, {"rpm": rpm.to_numpy(np.float32)})
