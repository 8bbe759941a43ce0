"""The abbreviations that a paper defines, as in "gastric cancer (GC)", and the few that need no definition."""

from collections.abc import Iterator

from mirprior.literature.extraction.text import SENTENCE_BREAK, find_indexes

STANDARD_ABBREVIATIONS = {
    "NSCLC": "non-small cell lung cancer",
    "SCLC": "small cell lung cancer",
    "LUAD": "lung adenocarcinoma",
    "HCC": "hepatocellular carcinoma",
    "CRC": "colorectal cancer",
    "mCRC": "colorectal cancer",
    "TNBC": "triple negative breast cancer",
    "PDAC": "pancreatic ductal adenocarcinoma",
    "ESCC": "esophageal squamous cell carcinoma",
    "OSCC": "oral squamous cell carcinoma",
    "HNSCC": "head and neck squamous cell carcinoma",
    "ccRCC": "clear cell renal cell carcinoma",
    "DLBCL": "diffuse large B-cell lymphoma",
    "AML": "acute myeloid leukemia",
    "CLL": "chronic lymphocytic leukemia",
    "COPD": "chronic obstructive pulmonary disease",
    "ARDS": "acute respiratory distress syndrome",
    "NAFLD": "non-alcoholic fatty liver disease",
    "PCOS": "polycystic ovary syndrome",
    "T1DM": "type 1 diabetes",
    "T2DM": "type 2 diabetes",
    "T2D": "type 2 diabetes",
    "SLE": "systemic lupus erythematosus",
    "ADHD": "attention deficit hyperactivity disorder",
    "PTSD": "post-traumatic stress disorder",
}
_MAX_ABBREVIATION_LENGTH = 8
_MAX_EXTRA_WORDS = 2
"""A long form may have this many more words than its abbreviation has letters."""


def find_definitions(tokens: list[str]) -> Iterator[tuple[str, int, int]]:
    """Yield each defined abbreviation, with the start and end index of its long form in `tokens`."""
    for bracket in find_indexes(tokens, "("):
        match tokens[bracket + 1 : bracket + 3]:
            case [token, ")" | "," | ";"] if 1 < len(token) <= _MAX_ABBREVIATION_LENGTH:
                if not token.islower() and not token.isdigit():
                    abbreviation = token.removesuffix("s")
                    if (start := _find_long_form_start(tokens, bracket, abbreviation.lower())) is not None:
                        yield abbreviation, start, bracket


def _find_long_form_start(tokens: list[str], end: int, abbreviation: str) -> int | None:
    """Return the last `start` at which `tokens[start:end]` has the initial and all the letters of `abbreviation`."""
    for start in reversed(range(max(end - len(abbreviation) - _MAX_EXTRA_WORDS, 0), end)):
        if tokens[start] == SENTENCE_BREAK:
            break
        if tokens[start][0].lower() == abbreviation[0] and set(abbreviation) <= set("".join(tokens[start:end]).lower()):
            return start
    return None
