"""Classification of a disease name by its context: part of a gene name, a cohort, or an excluded disease."""

import re
from enum import Enum


class Role(Enum):
    DEFAULT = "default"
    COHORT = "cohort"
    """As in "patients with diabetes", which may be only the population in which another disease is studied."""
    ABSENT = "absent"
    """As in "patients without diabetes"."""
    NEGATED = "negated"
    """As in "but not in diabetes"."""
    TARGET = "target"
    """As in "by targeting retinoblastoma", which is a gene if the sentence is about another disease."""


_ROLE_CUE = re.compile(
    r"\b(?:(?P<negated>(?:but not|not in|rather than)(?: in)?(?: the)?(?: \w+ with)?)"
    r"|(?P<absent>(?<!with and )(?<!with or )(?<!with )without|free of|absence of|excluding)"
    r"|(?P<cohort>(?:patients|subjects|individuals|people|adults|women|men|children) with)"
    r"|(?P<target>target(?:ing|s| gene)(?: of)?(?: the)?))$"
)
_CUE_LAST_WORDS = {"not", "in", "than", "the", "with", "without", "of", "excluding", "targeting", "targets", "gene"}
"""A prefilter, with which most names skip the pattern."""
_MAX_CUE_TOKENS = 5
"""As in "but not in patients with"."""
_GENE_NAME_SUFFIX = re.compile(
    r"(?:associated |necrosis |resistance |susceptibility |derived growth )?"
    r"(?:factor|protein|transcript|mutated|suppressor|inhibitory|inducible|variant|viral|herpesvirus|homolog|oncogene"
    r"|antigen|transmembrane|complementation|(?:gene )?[126])\b"
)
"""As in "leukemia inhibitory factor", "B-cell lymphoma 2" and "colon cancer-associated transcript"."""


def classify_role(tokens: list[str], start: int) -> Role:
    """Return the role of the disease name that begins at `tokens[start]`."""
    if start == 0 or tokens[start - 1].lower() not in _CUE_LAST_WORDS:
        return Role.DEFAULT
    cue = _ROLE_CUE.search(" ".join(tokens[max(0, start - _MAX_CUE_TOKENS) : start]).lower())
    return Role(cue.lastgroup) if cue else Role.DEFAULT


def is_in_gene_name(tokens: list[str], start: int, end: int) -> bool:
    # Papers call the disease "familial adenomatous polyposis", and reserve its other name for the gene APC.
    if tokens[end - 1].lower() == "coli" and tokens[start].lower() == "adenomatous":
        return True
    return bool(_GENE_NAME_SUFFIX.match(" ".join(tokens[end : end + 3]).lower()))
