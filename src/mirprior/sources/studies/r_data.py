"""The one layout of R's .rda format that TCGA's files have: a data frame of factors, in XDR version 2.

Every number in them is the text of a factor level, millions in a cohort. A general reader builds an object for each,
and takes up to a minute. This reader splits a whole vector of strings at once. The files are pinned by hash, so no
other layout can reach it.
"""

import lzma
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_HEADER_BYTES = 19
# The codes of R's serialize.c.
_PAIR = 2
_INTEGERS = 13
_STRINGS = 16
_LIST = 19
_REFERENCE = 255
_HAS_ATTRIBUTES = 1 << 9
_SHORT_ASCII_STRING = b"\x00\x04\x00\x09\x00\x00\x00"
"""Its flags, and the three high bytes of its length."""
_NEXT_ATTRIBUTE = b"\x00\x00\x04\x02"
_END_OF_ATTRIBUTES = b"\x00\x00\x00\xfe"


class Factor(NamedTuple):
    codes: np.ndarray
    """One-based indices into `levels`."""
    levels: memoryview
    """Still serialised."""

    def get_cells(self, rows: np.ndarray | slice) -> list[bytes]:
        levels = _split_strings(self.levels)
        return [levels[code][1:] for code in self.codes[rows].tolist()]


class FactorTable(NamedTuple):
    row_names: list[str]
    columns: dict[str, Factor]


def read_factor_table(path: Path) -> FactorTable:
    stream = _Stream(lzma.decompress(path.read_bytes()))
    ((columns, attributes),) = stream.read_pairlist().values()
    factors = [Factor(codes, column_attributes["levels"][0]) for codes, column_attributes in columns]
    names = _decode_strings(attributes["names"][0])
    return FactorTable(_decode_strings(attributes["row.names"][0]), dict(zip(names, factors, strict=True)))


def _split_strings(strings: memoryview) -> list[bytes]:
    """Return the strings from index 1 onwards, each prefixed with the low byte of its length."""
    return bytes(strings).split(_SHORT_ASCII_STRING)


def _decode_strings(strings: memoryview) -> list[str]:
    return [string[1:].decode() for string in _split_strings(strings)[1:]]


class _Stream:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._offset = _HEADER_BYTES
        self._symbols: list[str] = []

    def read_pairlist(self) -> dict[str, Any]:
        """Return named values: the objects in the file, or the attributes of one."""
        values = {}
        while self._read_integer() & 0xFF == _PAIR:
            name = self._read_symbol()
            values[name] = self._read_vector()
        return values

    def _read_vector(self) -> tuple[Any, dict[str, Any]]:
        """Return the content and the attributes of the next vector."""
        flags = self._read_integer()
        length = self._read_integer()
        type_code = flags & 0xFF
        content: Any
        if type_code == _INTEGERS:
            content = np.frombuffer(self._read_bytes(4 * length), ">i4")
        elif type_code == _LIST:
            content = [self._read_vector() for _ in range(length)]
        else:
            assert type_code == _STRINGS
            content = self._read_bytes(self._find_strings_end() - self._offset)
        return content, self.read_pairlist() if flags & _HAS_ATTRIBUTES else {}

    def _find_strings_end(self) -> int:
        """Return the end offset of a vector of strings. These occur only as attributes, and contain no zero byte."""
        next_attribute = self._content.find(_NEXT_ATTRIBUTE, self._offset)
        if next_attribute < 0:
            next_attribute = len(self._content)
        terminator = self._content.find(_END_OF_ATTRIBUTES, self._offset, next_attribute)
        return next_attribute if terminator < 0 else terminator

    def _read_symbol(self) -> str:
        flags = self._read_integer()
        if flags & 0xFF == _REFERENCE:
            return self._symbols[(flags >> 8) - 1]
        self._read_integer()  # The flags of its name.
        self._symbols.append(bytes(self._read_bytes(self._read_integer())).decode())
        return self._symbols[-1]

    def _read_integer(self) -> int:
        return int.from_bytes(self._read_bytes(4), "big")

    def _read_bytes(self, size: int) -> memoryview:
        self._offset += size
        return memoryview(self._content)[self._offset - size : self._offset]
