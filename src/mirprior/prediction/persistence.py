"""The file format of a saved prediction, which docs/data.md describes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mirprior.base.errors import FormatError
from mirprior.base.files import Bundle, read_bundle, write_bundle
from mirprior.base.notes import Note
from mirprior.base.version import __version__
from mirprior.calibration.bands import STUDY_BANDS
from mirprior.calibration.probabilities import Calibration
from mirprior.calibration.validation import compute_horizon_years
from mirprior.data import storage
from mirprior.data.dataset import Dataset
from mirprior.models.interface import Fit
from mirprior.names.mature import MatureIndex
from mirprior.names.mirbase import MirBase
from mirprior.sources.reference.mirbase import load_local_mirbase, load_mature_index
from mirprior.sources.registry import SOURCES
from mirprior.sources.source import SourcePriority
from mirprior.tables.codes import EVIDENCE_TYPES

FORMAT = "mirprior-prediction"
FORMAT_VERSION = 2
_FORMAT_1_NOTE = Note(
    "data.format_1",
    "This prediction was saved by mirprior 0.1.0. Its scores and probabilities are the saved ones, and it counts "
    "retracted papers. `mirprior predict -o FILE.npz` makes a new one.",
)


class Snapshot(NamedTuple):
    """The content of a saved prediction."""

    data: Dataset
    model_name: str
    seed: int
    fit: Fit
    calibration: Calibration
    get_mirbase: Callable[[], MirBase | None]
    """Returns the miRBase at the time of saving, so that names resolve identically on any machine."""
    get_mature_index: Callable[[], MatureIndex] = load_mature_index
    """The same for mature names. A file without them uses the local miRBase."""


def write_snapshot(path: Path, saved: Snapshot) -> None:
    data = storage.to_bundle(saved.data)
    meta = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "mirprior": __version__,
        "model": saved.model_name,
        "seed": saved.seed,
        "data": data.meta,
        "mirbase": saved.get_mirbase(),
        "mature_index": saved.get_mature_index().to_json(),
    }
    arrays = {**data.arrays, **saved.fit.to_bundle().arrays, **saved.calibration.to_bundle().arrays}
    write_bundle(path, Bundle(meta, arrays))


def read_snapshot(path: Path) -> Snapshot:
    bundle = read_bundle(path)
    try:
        if bundle.meta["format"] != FORMAT:
            raise KeyError("format")
        if bundle.meta["format_version"] > FORMAT_VERSION:
            raise FormatError(t"{path} was saved by mirprior {bundle.meta['mirprior']}. Upgrade to open it.")
        return _read_format_1(bundle) if bundle.meta["format_version"] == 1 else _read_format_2(bundle)
    except (KeyError, TypeError, IndexError) as error:
        raise FormatError(t"{path} is not a saved prediction. Make one with `mirprior predict -o FILE.npz`.") from error


def _read_format_2(bundle: Bundle) -> Snapshot:
    meta = bundle.meta
    data = storage.from_bundle(Bundle(meta["data"], bundle.arrays))
    mirbase = meta["mirbase"] and MirBase.from_json(meta["mirbase"])
    fit, calibration = Fit.from_bundle(bundle), Calibration.from_bundle(bundle)
    saved = Snapshot(data, meta["model"], meta["seed"], fit, calibration, lambda: mirbase)
    if any(meta.get("mature_index", ())):
        return saved._replace(get_mature_index=cache(partial(MatureIndex.from_json, meta["mature_index"])))
    return saved


def _read_format_1(bundle: Bundle) -> Snapshot:
    """Migrate format 1, which has no miRBase and no end date. Its precision tables ignored narrower diseases."""
    meta, fit = bundle.meta, Fit.from_bundle(bundle)
    is_benchmark = "semantic" in bundle.arrays
    data_meta = meta["data"] | {"includes_narrower": not is_benchmark, "ends": None}
    data = storage.from_bundle(Bundle(data_meta, bundle.arrays))

    priorities = np.full(len(data.all_records), SourcePriority.USER)
    end_dates = []
    for source in SOURCES.values():
        is_from_source = data.all_records.source == source.title
        priorities[is_from_source] = source.priority
        if source.end_date and is_from_source.any():
            end_dates.append(source.end_date)
    records, end_date = replace(data.all_records, priority=priorities), max(end_dates, default=None)
    data = replace(data, all_records=records, end_date=end_date, notes=(*data.notes, _FORMAT_1_NOTE))

    stored = bundle.get_group("calibration")
    calibration = Calibration(
        stored["weights"],
        stored["thresholds"],
        precision_tables=np.zeros((1 + len(EVIDENCE_TYPES), len(STUDY_BANDS), 4)),
        horizon_years=np.full(2, compute_horizon_years(data)),
        as_filed=np.array(True),
    )
    return Snapshot(data, meta["model"], meta["seed"], fit, calibration, load_local_mirbase)
