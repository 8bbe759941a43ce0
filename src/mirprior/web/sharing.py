"""The shareable content of a triage: one name for each row, and no other data from the user's table."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

WITHHELD = "withheld"
MAX_URL_LENGTH = 2000
"""Mail and chat programs truncate longer URLs."""

# The resolver also accepts a name followed by free text. Only a label that fully matches is shared verbatim.
_MIRNA = r"""
    (?:[a-z]{3,4}[-._])?(?:mir|let|mirna|microrna)[-._ ]?(?:bart|bhrf|h|k|us|ul)?
    \d{1,5}[a-z]{0,2}(?:[-._]\d{1,2})?(?:[-._][35]p)?\*?(?:_st)?
    | mi(?:mat)?\d{7}
"""
_CONTROL_OR_NOVEL = r"""
    u\d{1,2}(?:[-_ ]?snrna)? | (?:rnu|snor[ad]|snorna|unisp)\d{1,3}[a-z]? | novel[-_]?(?:mir[-_]?)?\d{1,5}
"""
_SHAREABLE_NAME = re.compile(f"{_MIRNA}|{_CONTROL_OR_NOVEL}", re.VERBOSE | re.IGNORECASE | re.ASCII)


def get_shareable_name(label: str, row: Mapping[str, Any]) -> str:
    """Return `label` if it is only a name, or else the canonical label of its triage `row`, or else `WITHHELD`."""
    if _SHAREABLE_NAME.fullmatch(label):
        return label
    canonical = get_canonical_label(row)
    return canonical if all(map(_SHAREABLE_NAME.fullmatch, canonical.split("/"))) else WITHHELD


def get_member_labels(row: Mapping[str, Any]) -> dict[str, str]:
    """Return, for each hairpin of the triage `row`, the label that links to its measured molecule."""
    hairpins, matures = row["resolved_mirna"].split("; "), row["mature"].split("; ")
    if len(hairpins) == 1:
        return {hairpins[0]: get_canonical_label(row)}
    return dict(zip(hairpins, matures if len(matures) == len(hairpins) else hairpins, strict=True))


def get_canonical_label(row: Mapping[str, Any]) -> str:
    """Return a label in miRBase's names that resolves to the same molecules as the triage `row`."""
    if row["mature"]:
        return row["mature"].replace("; ", "/")
    arm = f"-{row['arm']}" if row["arm"] in ("3p", "5p") else ""
    return "/".join(name + arm for name in row["resolved_mirna"].split("; "))


def format_names_file(names: Iterable[str], species: str = "human") -> bytes:
    """Return a table of `names`, with a column of the `species` if that is a rodent."""
    lines = ["mirna", *names] if species == "human" else ["mirna,species", *(f"{name},{species}" for name in names)]
    return "\n".join([*lines, ""]).encode()
