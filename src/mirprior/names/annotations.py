"""Suffixes that pipelines and journals append to a miRNA name without changing which miRNA it is."""

import re

ISOMIR_NOTE = "an isomiR"
_PATTERNS = {
    ISOMIR_NOTE: r"""
        (?:\.[ACGTU]\d{1,2}[ACGTU])+(?:\.[ACGTUacgtu]{1,4})*  # substitutions and added bases: .C10T.g
      | (?<=[35]p)(?:\.[ACGTUacgtu]{1,4})+
      | _(?:[LR][+-]\d{1,2})+(?:_\dss\w+)? | _\dss\d\w+       # LC Sciences: _L-1R+2, _1ss22GA
      | [.|_:]iso(?:mi[Rr]|[._]).*                            # mirGFF3 and isomiRs: |iso_5p:+1
      | [|\ ][+-]?\d\|[+-]?\d\S*                              # offsets of both ends: |0|+1
    """,
    "an allele suffix was ignored": r"\.SNP[A-Z]",
    "a miRBase release suffix was ignored": r":9\.1",
    "a number in brackets was ignored": r"\ ?\(\d{1,2}\)",
    # Unicode normalisation would turn a superscript into part of the name: miR-21 with footnote 1 into miR-211.
    "a footnote mark was ignored": r"\ ?[†‡§¶\u00b9\u00b2\u00b3\u2070\u2074-\u2079\u00aa\u1d43-\u1d5b\u1d9c\u1da0]+",
}
_SUFFIXES = {note: re.compile(rf"(?:{pattern})\s*$", re.VERBOSE) for note, pattern in _PATTERNS.items()}
_UNANNOTATED = re.compile(r"[A-Za-z0-9*-]*")


def split_annotation(label: str) -> tuple[str, str]:
    """Return `label` without its annotation, and a note that describes the annotation or is empty."""
    if not _UNANNOTATED.fullmatch(label):
        for note, pattern in _SUFFIXES.items():
            if match := pattern.search(label):
                return label[: match.start()], note
    return label, ""
