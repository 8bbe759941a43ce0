"""The arguments that determine the folds, common to `evaluate` and `export_folds`."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Option
from mirprior.data.catalog import DataSource, load
from mirprior.evaluation.external import load_external_pairs
from mirprior.evaluation.protocols import DEFAULT_FOLDS, Fold, Splitter
from mirprior.models.registry import require_seed

type Data = DataSource | Sequence[DataSource]
IN_MEMORY = "<an object>"
"""The placeholder in a record for data or a model that has no name or path."""
_LEAVE_ONE_OUT_FOLDS = 20
"""The default count of folds that approximate leave-one-out for a model that needs training."""
_MAX_REPEATS = 1000


@dataclass(frozen=True, eq=False)
class SplitSpec:
    """The field names are keys in records and manifests."""

    data: Data
    protocol: str
    folds: int | None
    repeats: int
    seed: int
    cut: int | Sequence[int] | None
    test: DataSource | None
    ignore: DataSource | None
    as_filed: bool

    def __post_init__(self) -> None:
        require_seed(self.seed)
        if not 1 <= self.repeats <= _MAX_REPEATS:
            raise ParameterError(t"Cannot repeat {self.repeats} times. Give a number from 1 to {_MAX_REPEATS}.")
        if self.ignore is not None and self.test is None:
            raise ParameterError(
                t"{Option('ignore')} belongs to the protocol `external`. Give {Option('test')} too, or leave it out."
            )

    @property
    def seeds(self) -> list[int]:
        return list(range(self.seed, self.seed + self.repeats))

    @cached_property
    def splitter(self) -> Splitter:
        data = load(self.data).as_filed() if self.as_filed else load(self.data)
        folds = DEFAULT_FOLDS if self.folds is None else self.folds
        if self.folds is None and self.protocol == "leave-one-out":
            folds = min(_LEAVE_ONE_OUT_FOLDS, int(data.matrix.sum()))
        external = None if self.test is None else load_external_pairs(data, self.test, self.ignore)
        return Splitter(data, self.protocol, folds, tuple(self._input_cuts) or None, external)

    def iter_folds(self) -> Iterator[Fold]:
        """Yield the folds of each repeat in turn."""
        return (
            self.splitter.build_fold(index, seed) for seed in self.seeds for index in range(self.splitter.fold_count)
        )

    @property
    def arguments(self) -> dict[str, Any]:
        """The fields as JSON-serialisable values."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        sources = {name: _serialise_source(values[name]) for name in ("data", "test", "ignore")}
        return values | sources | {"cut": self._input_cuts or None}

    @property
    def options(self) -> str:
        """The fields as command-line options, which a manifest stores."""
        tokens = []
        for name, value in self.arguments.items():
            flag = Option(name).format_flag()
            if value is True:
                tokens.append(flag)
            elif value is not None and value is not False:
                tokens += [token for item in np.ravel(value) for token in (flag, str(item))]
        return shlex.join(tokens)

    @property
    def description(self) -> dict[str, Any]:
        """The resolved data and folds, for a record or a manifest."""
        splitter = self.splitter
        return {
            "data_name": splitter.data.name,
            "data_sha256": splitter.data.fingerprint,
            "test_sha256": splitter.test_hash,
            "shape": splitter.data.shape,
            "includes_narrower": splitter.data.includes_narrower,
            "protocol": self.protocol,
            "folds": splitter.fold_count,
            "seeds": self.seeds,
            "cut": splitter.cuts[0] if self.protocol == "time" else None,
            "cuts": splitter.cuts,
        }

    @property
    def _input_cuts(self) -> list[int]:
        return [] if self.cut is None else np.ravel(self.cut).tolist()


def _serialise_source(source: object) -> object:
    if isinstance(source, list | tuple):
        return list(map(_serialise_source, source))
    if source is None:
        return None
    return str(source) if isinstance(source, str | PathLike) else IN_MEMORY
