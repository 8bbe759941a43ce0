"""The outcome of name resolution."""

from typing import Literal

Status = Literal["resolved", "ambiguous", "withdrawn", "non_human", "unknown"]
