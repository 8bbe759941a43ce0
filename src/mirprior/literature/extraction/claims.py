"""Detection of negative results and of normalisation controls, from the context of a miRNA span."""

import re
from collections.abc import Sequence

from mirprior.literature.extraction.mirna_tagger import MirnaSpan
from mirprior.literature.extraction.text import Text

# "miR-21 did not differ", within the clause of the span, unless it continues "but promotes invasion".
_NEGATION_AFTER = re.compile(
    r"(?:(?!\b(?:but|while|whereas|was|were|is|are)\b)[^;]){0,80}?\b(?:(?:was|were|is|are|did|does|do|could) not "
    r"(?:\w+ly |be |show (?:any |a )?)?"
    r"(?:associated|differ|change|alter|significant|correlate|related|detect|affect|predict|replicate|confirmed"
    r"|validated|elevated|increased|decreased|up-?reg|down-?reg"
    r"|(?:an? )?(?:suitable|useful|reliable)|an? (?:\w+ )?(?:bio)?marker)"
    r"|(?:showed|had|has|have) no |(?:was|were|remained) (?:unchanged|unaltered|similar|comparable))"
    r"(?![^;]*\bbut (?:it |was |is |\w+ly )*(?:promot|inhibit|suppress|enhanc|increas|decreas|reduc|induc|predict))"
)

# "No association with miR-21", "we could not replicate the rise of miR-21", "but not miR-21".
_NEGATION_BEFORE = re.compile(
    r"(?:\b(?:(?:[Nn]o|[Ll]ack of) (?:\w+ ){0,2}(?:difference|association|correlation|change|effect|relation\w*)s?"
    r"|[Nn]o evidence|[Nn]either|(?:not|failed to|unable to) (?:replicate|reproduce|confirm|validate|find|observe))\b"
    r"(?:(?!\b(?:but|while|whereas)\b)[^;]){0,80}|\bbut not (?:hsa-)?)$"
)
_UNDETECTABLE = re.compile(r" (?:was|were) undetectable(?:\.| in (?:all|both|any)\b)")
"""Undetectable only in patients would be a finding."""
NULL_RESULT = re.compile(r"\b[Nn]o (?:\w+ ){0,2}(?:difference|association)")
"""A negative result that need not name its miRNA."""

# "Normalised to miR-16", "miR-16 served as the reference".
_CONTROL_BEFORE = re.compile(
    r"(?:normali[sz]\w+ (?:\w+ )?(?:to|with|against|using|by)|(?:endogenous|internal) (?:control|reference)s?,?|"
    r"spiked?-in|reference (?:gene|miRNA)s?,?) (?:\w+ ){0,3}\(?(?:hsa-)?$"
)
_CONTROL_AFTER = re.compile(
    r"(?: \S+){0,5}? (?:as (?:an? |the )?(?:\w+ ){0,2}(?:control|reference|normali[sz]er|housekeep)|for normali[sz])"
)
_NEGATION_CUES = re.compile(
    r" (?:[Nn](?:ot? |either)|of (?<=ack of )|un(?:changed|altered|detectable|able)|similar|comparable|failed)"
)
_CONTROL_CUES = ("ormaliz", "ormalis", "ous control", "nal control", "as a control", "eference", "spike", "housekeep")
"""The cues are prefilters, with which most sentences skip the slower patterns."""
_MAX_CONTEXT_LENGTH = 120
"""The number of characters before a span that can refer to it."""


def search_before(pattern: re.Pattern[str], span: MirnaSpan) -> re.Match[str] | None:
    """Return the first match of `pattern` in the context that precedes `span`."""
    return pattern.search(span.sentence, max(0, span.start - _MAX_CONTEXT_LENGTH), span.start)


def is_negated(span: MirnaSpan) -> bool:
    if not _NEGATION_CUES.search(" " + span.sentence):
        return False
    is_negated_after = _NEGATION_AFTER.match(span.sentence, span.end) or _UNDETECTABLE.match(span.sentence, span.end)
    return bool(is_negated_after or search_before(_NEGATION_BEFORE, span))


def find_controls(spans: Sequence[MirnaSpan], text: Text) -> set[str]:
    """Return the names of the miRNAs in `spans` that are normalisation controls."""
    if not any(cue in text.normalised for cue in _CONTROL_CUES):
        return set()
    return {span.name for span in spans if _is_control(span)}


def _is_control(span: MirnaSpan) -> bool:
    return bool(_CONTROL_AFTER.match(span.sentence, span.end) or search_before(_CONTROL_BEFORE, span))
