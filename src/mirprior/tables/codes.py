"""Parsing the type, direction and causality of evidence from HMDD's codes or from free text."""

import re
import unicodedata

EVIDENCE_TYPES = ("circulation", "epigenetics", "genetics", "target", "tissue")
UNTYPED = "other"
UNSTATED = -1

# Tried in order: "circRNA target" is a target, and "epigenetics" is not genetics.
_TYPE_PATTERNS = {
    "target": "target",
    "epigenetic|methylat": "epigenetics",
    r"circulat|exosom|\b(serum|plasma|blood)\b": "circulation",
    "genetic": "genetics",
    "tissue": "tissue",
    "^(other|others|virus mirna|na|none|)$": UNTYPED,
}

_UP = r"up|upregulat\w*|increased?|over ?express\w*|elevated|raised"
_DOWN = r"down|downregulat\w*|decreased?|under ?express\w*|reduced|lowered|repressed"
_LEVEL_CONTEXT = r"(?= (in|than|expression|levels?|abundance)\b|$)"
"""As a heading, "lower in tumour" is a direction, and "lower lobe" is not."""
_UP_IN_HEADING = rf"{_UP}|higher{_LEVEL_CONTEXT}|high(?= in\b)"
_DOWN_IN_HEADING = rf"{_DOWN}|reduction|repression|lower{_LEVEL_CONTEXT}|low(?= in\b)"
_NO_DIRECTION = re.compile(
    r"(knock|pull|break|follow|step|set|look|clean|back) (up|down)|down (s )?syndrome|up to"
    r"|\bnot (\w+ly )?\w+|(high|low)(er)? (or |and )?(high|low)(er)?"
)
_SIGNS = {"+": "up", "-": "down", "\N{MINUS SIGN}": "down", "1": "up", "+1": "up", "-1": "down"}
_INITIALS = {"u": "up", "d": "down"}


def _normalise_text(text: str) -> str:
    expanded = unicodedata.normalize("NFKC", text).lower().replace("↑", " up ").replace("↓", " down ")
    return re.sub(r"[\W_]+", " ", expanded).strip()


def parse_evidence_type(code: str) -> str | None:
    """Return one of `EVIDENCE_TYPES`, or `UNTYPED`, or None if `code` is not recognised."""
    return next((name for pattern, name in _TYPE_PATTERNS.items() if re.search(pattern, _normalise_text(code))), None)


def parse_direction(text: str) -> int:
    """Return 1, -1 or 0 for a direction cell or an expression code. "knock down" is an experiment, not a finding."""
    words = _SIGNS.get(text.strip()) or _normalise_text(text)
    if "genetic" in words:
        return 0
    return _match_direction(_INITIALS.get(words, words), f"{_UP}|high(er)?", f"{_DOWN}|low(er)?")


def parse_heading_direction(text: str) -> int:
    """Return 1, -1 or 0 for a sheet name or a heading, where "low dose", "follow-up" and "Down syndrome" give 0."""
    return _match_direction(_NO_DIRECTION.sub("", _normalise_text(text)), _UP_IN_HEADING, _DOWN_IN_HEADING)


def _match_direction(words: str, up_pattern: str, down_pattern: str) -> int:
    return bool(re.search(rf"\b({up_pattern})\b", words)) - bool(re.search(rf"\b({down_pattern})\b", words))


def parse_causality(text: str) -> int:
    """Return 1, 0 or `UNSTATED`."""
    word = _normalise_text(text)
    if word in ("yes", "y", "true", "1", "causal"):
        return 1
    return 0 if word in ("no", "n", "false", "0") else UNSTATED
