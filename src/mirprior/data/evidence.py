"""The evidence records of a data set, stored by column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from mirprior.base.stored_keys import StoredKeys
from mirprior.sources.source import SourcePriority
from mirprior.tables.codes import UNSTATED

NO_TYPE = -1
TEXT_FIELDS = ("sentence", "arm", "mirna_label", "disease_label", "code", "source", "family", "reference")
STORED_KEYS = StoredKeys(
    {
        "mirna": "mirna",
        "disease": "disease",
        "type": "type",
        "pmid": "pmid",
        "direction": "direction",
        "causal": "causal",
        "priority": "authority",
        "retracted": "retracted",
        "superseded": "overruled",
        "sentence": "sentence",
        "arm": "arm",
        "mirna_label": "mirna_label",
        "disease_label": "disease_label",
        "code": "code",
        "source": "source",
        "family": "family",
        "reference": "reference",
    }
)
"""A fingerprint hashes the columns in this order."""
_DEFAULTS = {
    "type": NO_TYPE,
    "pmid": 0,
    "direction": 0,
    "causal": UNSTATED,
    "priority": SourcePriority.USER,
    "retracted": False,
    "superseded": False,
    **dict.fromkeys(TEXT_FIELDS, ""),
}
_DTYPES = {"retracted": bool, "superseded": bool, **dict.fromkeys(TEXT_FIELDS, object)}


@dataclass(frozen=True, eq=False)
class Evidence:
    """Parallel read-only arrays, with one entry for each record."""

    mirna: np.ndarray
    disease: np.ndarray
    """The column of the directly annotated disease."""
    type: np.ndarray
    """The index in the data set's `types`, or NO_TYPE."""
    pmid: np.ndarray
    """0 where there is none."""
    direction: np.ndarray
    """1 for up, -1 for down, 0 where none is reported."""
    causal: np.ndarray
    """1, 0 or UNSTATED."""
    priority: np.ndarray
    """The `SourcePriority` of its source."""
    retracted: np.ndarray
    superseded: np.ndarray
    """Whether a user-supplied record of the same paper replaces it."""
    sentence: np.ndarray
    arm: np.ndarray
    mirna_label: np.ndarray
    disease_label: np.ndarray
    code: np.ndarray
    source: np.ndarray
    family: np.ndarray
    """The family that its label names, such as hsa-mir-29, if it names one."""
    reference: np.ndarray
    """A year, DOI or other reference that is not a PMID."""

    def __post_init__(self) -> None:
        for column in self.get_columns().values():
            column.flags.writeable = False

    @classmethod
    def from_columns(cls, **inputs: Any) -> Evidence:
        """Return records from `inputs`, each a sequence or a scalar for every record. Other columns get defaults."""
        columns = {}
        for name, values in {**_DEFAULTS, **inputs}.items():
            columns[name] = np.empty(len(inputs["mirna"]), _DTYPES.get(name, np.int64))
            columns[name][:] = values
        return cls(**columns)

    @classmethod
    def concatenate(cls, parts: Sequence[Evidence]) -> Evidence:
        return cls(*map(np.concatenate, zip(*(part.get_columns().values() for part in parts), strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Evidence, tuple(self.get_columns().values())

    def __len__(self) -> int:
        return len(self.mirna)

    def get_columns(self) -> Mapping[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def take(self, selection: np.ndarray) -> Evidence:
        return Evidence(**{name: column[selection] for name, column in self.get_columns().items()})

    @property
    def is_public(self) -> np.ndarray:
        """Whether each record is from a public source, as opposed to a user-supplied file."""
        return (self.priority != SourcePriority.USER) & (self.priority != SourcePriority.USER_MINED)

    @property
    def is_mined(self) -> np.ndarray:
        """Whether each record was extracted from an abstract, as opposed to curated."""
        return self.priority >= SourcePriority.MINED

    @property
    def is_fitted(self) -> np.ndarray:
        """Whether each record is in the data that the model was fitted on."""
        return self.priority != SourcePriority.UNTRAINED

    @property
    def papers(self) -> np.ndarray:
        """The distinct nonzero PMIDs, sorted."""
        return np.unique(self.pmid[self.pmid > 0])

    def count_papers(self, groups: np.ndarray, group_count: int) -> np.ndarray:
        """Return the count of distinct papers of each group, such as a miRNA. `groups` has each record's group."""
        return count_distinct_papers(groups, self.pmid, group_count)


def pack_papers(groups: np.ndarray, pmids: np.ndarray) -> np.ndarray:
    """Return one int64 for each (group index, PMID), so that pairs can be deduplicated and compared as scalars."""
    return groups << 32 | pmids


def count_distinct_papers(groups: np.ndarray, pmids: np.ndarray, group_count: int) -> np.ndarray:
    """Return the count of distinct nonzero `pmids` of each group. `groups` holds each record's group index."""
    return np.bincount(np.unique(pack_papers(groups, pmids)[pmids > 0]) >> 32, minlength=group_count)
