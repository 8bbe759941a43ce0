"""Parsing a column header: whether it labels miRNA names, or else its measure, scale and contrast."""

import math
import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple


class Measure(Enum):
    """Within the changes, and within the p-values, the earlier is preferred."""

    LOG2_CHANGE = auto()
    LOG10_CHANGE = auto()
    LN_CHANGE = auto()
    FOLD_REGULATION = auto()
    FOLD_CHANGE = auto()
    RATIO = auto()
    MINUS_DELTA_DELTA_CT = auto()
    DELTA_DELTA_CT = auto()
    FDR = auto()
    FAMILY_WISE_P = auto()
    RAW_P = auto()
    LOG_ABUNDANCE = auto()
    ABUNDANCE = auto()
    LOG_EXPRESSION = auto()
    """limma's `AveExpr`: log2 counts per million after voom, and a log2 intensity for arrays."""


CHANGES = tuple(Measure)[: Measure.FDR.value - 1]
P_VALUES = (Measure.FDR, Measure.FAMILY_WISE_P, Measure.RAW_P)
ABUNDANCES = (Measure.LOG_ABUNDANCE, Measure.ABUNDANCE, Measure.LOG_EXPRESSION)

_P = r"p(?: ?val(?:ue)?s?)?"
_LOG_2 = r"(?:log|lg) ?2?"
_LOG = rf"(?:log ?10|log ?1 ?p|{_LOG_2}|ln)"
_FOLD = r"(?:fold ?(?:changes?|regulation|difference)?|fc|fch)"
_CHANGE = rf"(?:{_FOLD}|ratio|rq)"
_ADJUSTED = r"(?:adj|adjust|adjusted|corr|corrected|bh|step ?up|benjamini(?: hochberg)?)"
_MEAN = r"(?:mean|ave|avg|average)"
_PER_MILLION = r"(?:cpm|rpm|tpm|(?:reads|counts) per million)"
_COUNTS = rf"(?:counts?|reads|{_PER_MILLION})"


def _join_either_order(first: str, second: str) -> str:
    """Return a pattern for `first` and `second` in any order. A contrast may separate them, so each matches alone."""
    return rf"{first} ?{second}|{first}(?= .*\b{second}\b)|{second}(?= .*\b{first}\b)|{second} ?{first}"


# The first pattern that matches a header gives its measure.
_PATTERNS = (
    (Measure.FAMILY_WISE_P, r"bonferroni|bonf|holm|fwer|sidak"),
    (Measure.FDR, rf"^by {_P}"),  # Benjamini and Yekutieli. Elsewhere in a header, "by" is the preposition.
    (Measure.FDR, rf"fdr|false discovery rate|q ?val(?:ue)?s?|benjamini|{_join_either_order(_ADJUSTED, _P)}"),
    (Measure.RAW_P, r"p ?val(?:ue)?s?|rawp|^pr (?:f|t|z|chisq)"),
    (Measure.LOG10_CHANGE, _join_either_order("log ?10", _CHANGE)),
    (Measure.LN_CHANGE, _join_either_order("ln", _CHANGE)),
    (Measure.LOG2_CHANGE, rf"l2?fc|{_join_either_order(_LOG_2, _CHANGE)}|^{_LOG_2}(?= (?!{_P}\b)\w+ vs \w+$)"),
    (Measure.FOLD_REGULATION, r"fold ?(?:up (?:or )?down )?regulation"),
    (Measure.FOLD_CHANGE, rf"{_FOLD}|(?:linear|abs) ?fc"),
    (Measure.RATIO, r"ratio|rq|2 (?:minus )?ddct|relative (?:quantity|quantification)"),
    (Measure.MINUS_DELTA_DELTA_CT, r"minus ddct"),
    (Measure.DELTA_DELTA_CT, r"ddct"),
    (Measure.LOG_ABUNDANCE, rf"{_MEAN}? ?{_LOG} ?(?:{_PER_MILLION}|base ?mean)"),
    (Measure.ABUNDANCE, rf"base ?mean|max group means?|{_PER_MILLION}|{_join_either_order(_MEAN, _COUNTS)}"),
    (Measure.LOG_EXPRESSION, r"ave ?expr|^a ?mean$"),
    (Measure.LOG_EXPRESSION, rf"^(?=.*\b{_LOG}\b)(?=.*\b{_MEAN}\b).*\b(?:expr|expression|abundance)"),
    # A single letter comes last, since it may be a group, as in `logFC T vs P`.
    (Measure.FDR, r"^q|^bh$"),
    (Measure.RAW_P, r"^p|p$|^t ?test$"),
)
_MEASURE_REGEXES = [(measure, re.compile(rf"\b(?:{pattern})\b")) for measure, pattern in _PATTERNS]
_DERIVED_STATISTIC = re.compile(
    r"\b(se|sem|sd|std\w*|error|err|var|variance|ci|conf\w*|lower(?! in\b)|upper|rank|threshold|cutoff|unshrunk\w*"
    r"|odds|hazard|likelihood|detection|randfold|mfe|rq min|rq max)\b"
)
"""A standard error or a limit of a change is not the change."""
_NON_CONTRAST_WORD = re.compile(
    rf"\b({_P}|{_ADJUSTED}|{_LOG}|{_CHANGE}|{_MEAN}|fdr|hochberg|values?|raw|nominal|unadjusted"
    r"|linear|abs|absolute|minus|neg|of|for|in|regulation|direction)\b"
)
_MIRNA_HEADER = re.compile(r"(hsa|human|mature)?(mirbase)?(mirnas?|mirs?|micrornas?)(name|id|label|symbol)?s?")
_NAME_HEADER = re.compile(
    r"(gene|probe|probeset|feature|assay|target|row|systematic|transcript|mirbaseprecursor)?(ids?|names?|idref)?"
)


class ParsedHeader(NamedTuple):
    measure: Measure | None
    contrast: tuple[str, ...]
    """The remaining words, such as those of "tumour vs normal"."""
    is_absolute: bool
    is_logarithm: bool
    is_linear: bool
    is_percent: bool


def parse_header(header: str) -> ParsedHeader:
    words = split_header(header)
    candidates = () if _DERIVED_STATISTIC.search(words) else _MEASURE_REGEXES
    matches = ((measure, regex.sub(" ", words)) for measure, regex in candidates if regex.search(words))
    measure, remainder = next(matches, (None, words))
    if measure is Measure.FDR and re.search(r"\b(un|non|not) (adj|corr)", words):
        measure = Measure.RAW_P
    return ParsedHeader(
        measure,
        contrast=tuple(_NON_CONTRAST_WORD.sub(" ", remainder).split()),
        is_absolute=bool(re.search(r"\babs", words)) or header.count("|") == 2,
        is_logarithm=bool(re.search(r"\b(neg)?(log|lg) ?(2|10)?\b(?! rank)", words)),
        is_linear="linear" in words.split(),
        is_percent=bool(re.search(r"(?<!\d)(?<!\d )%", header)),  # Excludes "95% CI".
    )


def is_result_header(header: str) -> bool:
    return parse_header(header).measure in (*CHANGES, *P_VALUES)


def is_mirna_header(header: str) -> bool:
    return bool(_MIRNA_HEADER.fullmatch(normalise_header(header)))


def is_name_header(header: str) -> bool:
    """Return whether `header` is generic, such as `ID`, `Probe name`, or the empty header of R's row names."""
    return bool(_NAME_HEADER.fullmatch(normalise_header(header)))


def parse_log_base(header: str) -> float | None:
    """Return the base of the logarithm that an abundance's `header` names, or None. `LN` alone is a lymph node."""
    words = split_header(header)
    if re.search(r"\b(log|lg) ?10", words):
        return 10
    if re.search(r"\blog ?(1 ?p|e)\b|natural log", words) or re.search(r"(?<![A-Za-z])([Ll]n|LN\()", header):
        return math.e
    return 2 if re.search(r"\b(ave|avg|mean)?(log|lg)", words) else None


def split_header(header: str) -> str:
    """Return the lower-case words of `header`, so that `adj.P.Val` and `Adj P-val` are equal."""
    text = unicodedata.normalize("NFKC", header[:200]).replace("\N{MINUS SIGN}", "-").replace("/", " vs ")
    text = re.sub(r"(?i)(δ|∆|delta)[ ._]?(δ|∆|delta)[ ._]?c[tq]|ddc[tq]", " ddct ", text)
    text = re.sub(r"-\s*(?=ddct)", " minus ", text)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=(?i:log)2)(?=[A-Za-z])|(?<=(?i:log)10)(?=[A-Za-z])", " ", text)
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def normalise_header(header: str) -> str:
    return re.sub(r"[^a-z0-9]", "", header.lower())
