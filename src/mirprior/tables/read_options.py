"""The options that override the automatic parsing of a results table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """A sheet or column is specified by its name or its 1-based number. None selects it automatically."""

    sheet: str | None = None
    mirna_column: str | None = None
    change_column: str | None = None
    p_column: str | None = None
    change_scale: str | None = None
    """`log2` or `linear`."""
