"""The keys under which arrays are saved. Files and fingerprints hold them, so a key never changes with its field."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class StoredKeys(NamedTuple):
    key_by_field: Mapping[str, str]

    def get_arrays(self, instance: object, prefix: str = "") -> dict[str, np.ndarray]:
        """Return the fields of `instance` that are not None, each under `prefix` and its stored key."""
        arrays = {prefix + key: getattr(instance, field) for field, key in self.key_by_field.items()}
        return {key: array for key, array in arrays.items() if array is not None}

    def get_fields(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> dict[str, np.ndarray]:
        """Return those of `arrays` that `get_arrays` stored under `prefix`, by field name."""
        return {field: arrays[prefix + key] for field, key in self.key_by_field.items() if prefix + key in arrays}
