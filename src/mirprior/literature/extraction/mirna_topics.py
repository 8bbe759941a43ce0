"""Detection of primary studies, and selection of the miRNAs for which they report results."""

import re
from collections.abc import Mapping, Sequence

from mirprior.literature.extraction.claims import NULL_RESULT, is_negated
from mirprior.literature.extraction.mirna_tagger import MirnaSpan
from mirprior.literature.extraction.text import TITLE_INDEX
from mirprior.literature.pubmed.record import BOOK, Record

_SECONDARY_TYPES = {
    BOOK, "Review", "Systematic Review", "Scoping Review", "Editorial", "Comment", "News", "Published Erratum",
    "Retraction of Publication", "Retraction Notice", "Expression of Concern", "Clinical Trial Protocol",
}  # fmt: skip
_SECONDARY_TITLE = re.compile(
    r"^\W*(?:retraction|correction|corrigendum|erratum|withdrawn|expression of concern|comment on|reply to)\b"
    r"(?! of (?!concern))|\b(?:review|overview)\b",
    re.IGNORECASE,
)
_REVIEW_PHRASE = re.compile(
    r"\b(?:[Tt]his|present|current|[Oo]ur) (?:\w+[ -])?(?:mini)?review\b|\b[Ww]e (?:\w+ )?review\b"
)
"""A new record has no publication type but Journal Article."""
_ASSAY_TITLE = re.compile(r"(?:bio|apta|nano|geno)sens|electrochemi|(?:atto|femto)molar|ultrasensitive")
_ASSAY_CUES = ("detection limit", "limit of detection", "spiked buffer")
_FAMILY_OR_CLUSTER = re.compile(r"famil|cluster", re.IGNORECASE)
_RESULT = re.compile(
    r"regulat|overexpress|increase|decrease|elevated|reduced|higher|lower|differen|significan|associated|correlat"
    r"|identified|validated|confirmed|found|showed|revealed|biomarker|signature|predict|target|spong|inhibit|promot"
    r"|panel|classifier"
)
_TITLE_CLAIM = re.compile(r"(?i:\b(?:promote|inhibit|suppresse|regulate|enhance|attenuate|predict|induce|drive)s\b)")
"""Most titles only name a subject. One with such a verb reports a result."""
_AIM_OR_BACKGROUND = re.compile(
    r"\b(?:aim(?:ed|s)?|whether|[Pp]revious(?:ly)?|known|been (?:reported|shown)|sought"
    r"|w(?:as|ere) (?:measured|assessed|evaluated|analy[sz]ed|examined|determined|quantified|used))\b"
)
_MIN_COUNT_FRACTION = 0.4
"""Relative to the sentence count of the most frequent miRNA. A less frequent one is a rejected candidate."""
_MAX_MAIN_MIRNAS = 15
"""More miRNAs than this are the output of a screen, and only those that recur are selected."""
_NORMALISATION_TITLE = re.compile(r"housekeeping|reference (?:gene|mi)|endogenous control|normali[sz]er", re.IGNORECASE)


def is_primary_study(record: Record) -> bool:
    return not _is_secondary(record) and not _is_assay_only(record)


def _is_assay_only(record: Record) -> bool:
    """Return whether `record` develops a miRNA assay without testing it on patients."""
    is_assay = _ASSAY_TITLE.search(record.title.lower()) or any(cue in record.abstract for cue in _ASSAY_CUES)
    return bool(is_assay) and "patient" not in f"{record.title} {record.abstract}".lower()


def _is_secondary(record: Record) -> bool:
    """Return whether `record` only reports on other papers, as a review or a notice does."""
    if not _SECONDARY_TYPES.isdisjoint(record.publication_types) or _SECONDARY_TITLE.search(record.title):
        return True
    return "review" in record.abstract and bool(_REVIEW_PHRASE.search(record.abstract))


def select_main_mirnas(spans_by_mirna: Mapping[str, Sequence[MirnaSpan]], lines: Sequence[str]) -> set[str]:
    """Return the miRNAs of the title or, if it names none or a family, those with a result in the abstract."""
    if _NORMALISATION_TITLE.search(lines[TITLE_INDEX]):
        return set()
    is_only_mirna = len(spans_by_mirna) == 1
    support = {name: _find_supporting_sentences(spans, lines, is_only_mirna) for name, spans in spans_by_mirna.items()}
    title_mirnas = {name for name, spans in spans_by_mirna.items() if spans[0].sentence_index == TITLE_INDEX}
    if title_mirnas and not _FAMILY_OR_CLUSTER.search(lines[TITLE_INDEX]):
        return {name for name in title_mirnas if TITLE_INDEX in support[name]}
    results = {index for index in set().union(*support.values()) if index == TITLE_INDEX or _is_result(lines[index])}
    min_count = _MIN_COUNT_FRACTION * max(map(len, support.values()), default=0)
    frequent = [name for name, indexes in support.items() if len(indexes) >= min_count]
    selected = {name for name in frequent if len(support[name]) > 1 or support[name] & results}
    if len(selected) > _MAX_MAIN_MIRNAS:
        return {name for name in selected if len(support[name]) > 2 or TITLE_INDEX in support[name]}
    return selected


def _find_supporting_sentences(spans: Sequence[MirnaSpan], lines: Sequence[str], is_only_mirna: bool) -> set[int]:
    """Return the indexes of the non-negated sentences of `spans`, or none if all the miRNA's results are negative.

    If `is_only_mirna`, a negative result applies even if it does not name the miRNA.
    """
    negated = {span.sentence_index for span in spans if is_negated(span)}
    affirmed = {span.sentence_index for span in spans} - negated
    if TITLE_INDEX in negated:
        return set()
    if any(_TITLE_CLAIM.search(lines[i]) if i == TITLE_INDEX else _is_result(lines[i]) for i in affirmed):
        return affirmed
    return set() if negated or (is_only_mirna and any(map(NULL_RESULT.search, lines))) else affirmed


def _is_result(sentence: str) -> bool:
    return bool(_RESULT.search(sentence)) and not _AIM_OR_BACKGROUND.search(sentence)
