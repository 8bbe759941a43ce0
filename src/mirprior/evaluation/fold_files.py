"""Export of the folds as files, for an external model.

Every file is sorted by name, because the axis order of a data set may leak held-out pairs: `pairs-5430` lists its
miRNAs by their first disease.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirprior.base.cache import compute_digest
from mirprior.base.errors import FileAccessError
from mirprior.base.files import write_atomically
from mirprior.base.version import __version__
from mirprior.data.dataset import Dataset
from mirprior.evaluation.protocols import Fold
from mirprior.evaluation.split import SplitSpec
from mirprior.models.published.network import StaticSimilarities

MANIFEST = "manifest.json"
SCORE_FILE = "fold-N-score.tsv"
FILES = {
    "fold-N-train.tsv": "The evidence to train on, as it was filed.",
    "fold-N-known.tsv": "The pairs that this evidence makes known. The built-in models train on these.",
    SCORE_FILE: "What is to be scored, without labels. Add a column `score`; higher is likelier.",
    "diseases.tsv": "Each disease with its MeSH id.",
    "disease-similarity-1.tsv": "Semantic similarity 1 (Wang 2010); empty where it is not defined.",
    "disease-similarity-2.tsv": "Semantic similarity 2 (Xuan 2013); empty where it is not defined.",
    "sequences.tsv": "Each miRNA's family and mature sequences; empty where miRBase is not at hand or lacks it.",
}
"""The description of each file, which is stored in the manifest."""
_FORMAT_VERSION = 1


def get_axes(data: Dataset, mask: np.ndarray) -> dict[str, Sequence[str]]:
    """Return the names along each axis of `mask`, which holds pairs or triples, by column name."""
    return dict(zip(("mirna", "disease", "type")[: mask.ndim], (data.mirnas, data.diseases, data.types), strict=False))


def hash_folds(folds: Iterable[Fold]) -> str:
    """Hash each fold's training pairs and test cells. Unlike a fingerprint, this is independent of the data format."""
    hashes = []
    for training, test, negatives in folds:
        masks = [np.packbits(mask).tobytes() for mask in (training.matrix, test, negatives)]
        hashes.append(compute_digest(get_axes(training, test), *masks))
    return compute_digest(*hashes)


def write_folds(split: SplitSpec, directory: Path) -> dict[str, Any]:
    """Write the folds and return their manifest. It is written last, so a `directory` that has one is complete."""
    manifest = {
        "format_version": _FORMAT_VERSION,
        "mirprior": __version__,
        **split.description,
        "folds_sha256": hash_folds(split.iter_folds()),
        "arguments": split.arguments,
        "options": split.options,
        "files": FILES,
    }
    _create_empty_directory(directory)
    for index, fold in enumerate(split.iter_folds()):
        training = fold.training
        evidence = training.build_evidence_table(training.records)
        _write_tsv(evidence.sort_values(list(evidence.columns)), directory / f"fold-{index}-train.tsv")
        _write_tsv(_list_cells(training, training.known), directory / f"fold-{index}-known.tsv")
        queries = _list_cells(training, split.splitter.get_query_mask(fold))
        _write_tsv({"fold": index, **queries}, directory / f"fold-{index}-score.tsv")
    _write_side_information(split.splitter.data, directory)
    write_json(manifest, directory / MANIFEST)
    return manifest


def write_json(content: Mapping[str, Any], path: Path) -> None:
    with write_atomically(path) as partial:
        partial.write_text(json.dumps(content, indent=2, default=repr) + "\n")


def _create_empty_directory(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
        if any(path.iterdir()):
            raise FileAccessError(t"{path} is not empty. Give a new directory for the folds.")
    except OSError as error:
        raise FileAccessError(t"Cannot create the directory {path}: {error.strerror}. Choose another path.") from error


def _argsort_names(names: Sequence[str]) -> list[int]:
    return sorted(range(len(names)), key=names.__getitem__)


def _list_cells(data: Dataset, mask: np.ndarray) -> dict[str, np.ndarray]:
    """Return the names of the true cells of `mask`, sorted, as a column for each axis."""
    axes = get_axes(data, mask)
    cells = np.nonzero(mask[np.ix_(*map(_argsort_names, axes.values()))])
    return {axis: np.array(sorted(axes[axis]), object)[indices] for axis, indices in zip(axes, cells, strict=True)}


def _write_side_information(data: Dataset, directory: Path) -> None:
    """Write the names, similarities and sequences. None derives from associations, so every fold may use them."""
    order = _argsort_names(data.diseases)
    names = [data.diseases[index] for index in order]
    ids = [data.disease_ids[index] for index in order]
    _write_tsv({"disease": names, "disease_id": ids}, directory / "diseases.tsv")
    background = StaticSimilarities(data)
    for number, similarity in enumerate((background.semantic, background.second_semantic), 1):
        table = pd.DataFrame(similarity[np.ix_(order, order)].round(6), columns=names)
        table.insert(0, "disease", names, allow_duplicates=True)
        _write_tsv(table, directory / f"disease-similarity-{number}.tsv")

    rows = []
    for mirna in sorted(data.mirna_records, key=lambda record: record.name):
        matures = [(mature.name, mature.accession, mature.sequence) for mature in mirna.mature]
        rows += [(mirna.name, mirna.family, *mature) for mature in matures or [("", "", "")]]
    sequences = pd.DataFrame(rows, columns=["mirna", "family", "mature", "accession", "sequence"])
    _write_tsv(sequences, directory / "sequences.tsv")


def _write_tsv(columns: pd.DataFrame | Mapping[str, object], path: Path) -> None:
    with write_atomically(path) as partial:
        pd.DataFrame(columns).to_csv(partial, sep="\t", index=False)
