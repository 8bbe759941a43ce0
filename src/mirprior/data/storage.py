"""A data set as a bundle, for the cache and for saved predictions."""

from datetime import date

import numpy as np
import pandas as pd

from mirprior.base.files import Bundle
from mirprior.base.notes import Note
from mirprior.base.stored_keys import StoredKeys
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import STORED_KEYS, Evidence
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import Mirna

_SIMILARITY_KEYS = StoredKeys({"semantic_similarity": "semantic", "misim": "misim"})
_UNCODED = "data.stored"
"""The code of a note that is stored as plain text only."""


def to_bundle(data: Dataset) -> Bundle:
    """Return `data` as a bundle. A text column is stored as indices into its distinct values."""
    arrays, distinct_text = {}, {}
    for key, column in STORED_KEYS.get_arrays(data.all_records).items():
        if column.dtype == object:
            column, values = pd.factorize(column)
            distinct_text[key] = list(values)
        arrays[f"evidence.{key}"] = column
    arrays |= _SIMILARITY_KEYS.get_arrays(data)
    meta = {
        "name": data.name,
        "mirnas": data.mirna_records,
        "diseases": data.disease_records,
        "types": data.types,
        "notes": data.notes,
        "includes_narrower": data.includes_narrower,
        "ends": data.end_date and data.end_date.isoformat(),
        "text": distinct_text,
    }
    if any(note.code != _UNCODED for note in data.notes):
        meta["note_records"] = [note.to_json() for note in data.notes]
    return Bundle(meta, arrays)


def from_bundle(bundle: Bundle) -> Dataset:
    meta, arrays = bundle
    columns = bundle.get_group("evidence")
    for key, values in meta["text"].items():
        columns[key] = np.array(values, object)[columns[key]]
    notes = [*map(Note.from_json, meta.get("note_records", ()))] or [Note(_UNCODED, text) for text in meta["notes"]]
    return Dataset(
        meta["name"],
        tuple(map(Mirna.from_json, meta["mirnas"])),
        tuple(Disease(*disease) for disease in meta["diseases"]),
        tuple(meta["types"]),
        Evidence.from_columns(**STORED_KEYS.get_fields(columns)),
        arrays.get("semantic"),
        arrays.get("misim"),
        tuple(notes),
        meta["includes_narrower"],
        meta["ends"] and date.fromisoformat(meta["ends"]),
    )
