"""The direction of a miRNA's change in a disease. An error is worse than no value, so ambiguous text yields none."""

import re
from collections.abc import Sequence, Set

from mirprior.literature.extraction.claims import is_negated, search_before
from mirprior.literature.extraction.mirna_tagger import MirnaSpan
from mirprior.literature.extraction.text import TITLE_INDEX

_UP = r"up-? ?regulat\w+|over-?express\w+|increased?|elevat\w+|high(?:er|ly)?"
_DOWN = r"down-? ?regulat\w+|under-?express\w+|decreased?|reduc\w+|low(?:er|ly)?|lost|silenced"

# "miR-21 was significantly increased", unless "by" a treatment, and not "highly methylated".
_CHANGE_AFTER = re.compile(
    r"(?P<between>[^;]{0,120}?)\b(?:was|were|is|are|be|been) "
    rf"(?:\w+ly |also |all |both |much |often |expressed (?:at )?)*(?:(?P<up>{_UP})|{_DOWN})\b"
    r"(?! (?:by|after|upon|following|with)\b)(?!(?<=ly) (?!express|abundant|enriched))"
)

# "Low levels of miR-21", where a tissue follows: "in tumours". In "and reduced levels of", the word is a verb.
_CHANGE_BEFORE = re.compile(
    r"(?<!and )(?<!ly )\b(?:(?P<up>[Hh]igh(?:er)?|[Ee]levated|[Ii]ncreased)|[Ll]ow(?:er)?|[Dd]ecreased|[Rr]educed) "
    r"(?:(?:serum |plasma |circulating )?(?:expression |levels? )+of )(?:hsa-)?$"
)
_TISSUE_PHRASE = re.compile(r"(?: \S+){0,3} in ")

# The change has another subject: "methylation of miR-124", "a sponge of miR-592", "genes repressed by miR-21".
_OTHER_SUBJECT = r"methylat|promoter|spong|ceRNA|\btarget|mimic|inhibit|regulator\b|host gene|\bbind|\bratio\b"
_CLAUSE = r"\b(?:while|whereas|but|that|when|which|was|were|is|are)\b"
_PREPOSITION_BEFORE = r"\b(?:by|with|to|on|against) (?:high |low )?(?:hsa-)?$"
_OTHER_SUBJECT_BEFORE = re.compile(rf"(?i:{_OTHER_SUBJECT})(?:(?!{_CLAUSE})[^;:])*$|{_PREPOSITION_BEFORE}")
_OTHER_SUBJECT_AFTER = re.compile(rf"{_OTHER_SUBJECT}|{_CLAUSE}|, the |\b(?:levels?|expression) of (?![Mm]i|let|hsa)")

_SAMPLES = re.compile(r"tissue|patient|sample|specimen|ser(?:um|a)\b|plasma|blood|control|tumou?r|cancer|cell lines")
_OTHER_CONTRAST = re.compile(
    r"transfect|treat(?:ed|ment)|knock|silencing|overexpressing|mimic"
    r"|(?:after|following) (?:\w+ )?(?:surg|resect|\w*therap)"
    r"|post-?operat|survivors|responders|resistant|whether|\b[Ww]hen (?:the )?[Mm]i"
)
"""The change is due to an experiment, a treatment or a subgroup, or is only a hypothesis."""
_REFERENCE_GROUP = re.compile(r"\b(?:than|[Cc]ompar(?:ed|ison|ing) (?:with|to)|[Rr]elative to|versus|vs)\b[^,;]*")
_HEALTHY = re.compile(
    r"\b(?:normal|healthy|controls?|adjacent|unaffected|benign|sham|volunteers|surrounding|without)\b"
    r"|\b(?:non|para|peri)-? ?(?:cancer|tumo|malignant|neoplas|carcinom)|\bnon-?\w+ (?:tissue|subject|patient)"
)


def find_directions(spans: Sequence[MirnaSpan], disease_sentences: Set[int]) -> dict[int, str]:
    """Return "up" or "down" by sentence index, for the sentences that state one. The result is empty if they conflict.

    `disease_sentences` are the indexes of the sentences that name the disease.
    """
    directions = set()
    for span in spans:
        change = _match_change(span) if " in " in span.sentence else None
        if change and not is_negated(span) and _is_disease_contrast(span.sentence):
            index = span.sentence_index
            if index == TITLE_INDEX or index in disease_sentences or _SAMPLES.search(span.sentence):
                directions.add((index, "up" if change["up"] else "down"))
    return dict(directions) if len({direction for _, direction in directions}) == 1 else {}


def _match_change(span: MirnaSpan) -> re.Match[str] | None:
    change = _CHANGE_AFTER.match(span.sentence, span.end)
    if change and not _OTHER_SUBJECT_AFTER.search(change["between"]):
        return None if search_before(_OTHER_SUBJECT_BEFORE, span) else change
    return search_before(_CHANGE_BEFORE, span) if _TISSUE_PHRASE.match(span.sentence, span.end) else None


def _is_disease_contrast(sentence: str) -> bool:
    """If `sentence` compares groups, the healthy group must be the reference, and not the group that changes."""
    references = _REFERENCE_GROUP.findall(sentence)
    if _OTHER_CONTRAST.search(sentence) or (references and not any(map(_HEALTHY.search, references))):
        return False
    return not _HEALTHY.search(_REFERENCE_GROUP.sub("", sentence))
