"""A paper's title and abstract, as sentences and tokens."""

import re

from mirprior.literature.pubmed.record import Record

TITLE_INDEX = 0
"""The sentence index of the title."""
SENTENCE_BREAK = "|"
"""The token between two sentences."""
_SENTENCE_END = re.compile(r"\. (?<!\bvs\. )(?<!\bal\. )(?<!\b[ei]\.[ge]\. )(?=[A-Z(\[]|mi[Rc]|let-|hsa|lnc|circ)")
_DASHES = re.compile("[\N{HYPHEN}-\N{HORIZONTAL BAR}\N{MINUS SIGN}\N{SOFT HYPHEN}]")
_NEGATING_PREFIX = re.compile(r"on[- ](?<=\b[Nn]on.)")
"""The vocabulary writes "non-small" as one word."""
_PUNCTUATION = "\n,.;:()[]"
_SEPARATORS = bytes.maketrans(b'-/"?!=<>+*\n', b"          |")


class Text:
    def __init__(self, record: Record) -> None:
        self.sentences = [record.title]
        """Verbatim."""
        if record.abstract:
            *earlier, last = _SENTENCE_END.split(record.abstract)
            self.sentences += [sentence + "." for sentence in earlier] + [last]
        joined = "\n".join(self.sentences)
        self.normalised = joined if joined.isascii() else _DASHES.sub("-", joined)
        """One sentence per line, with every dash replaced by a hyphen."""
        self.lines = self.normalised.split("\n")


def tokenise(text: str) -> list[str]:
    """Return the words and punctuation marks of `text`. String replacement is three times as fast as a regex."""
    spaced = _NEGATING_PREFIX.sub("on", text.replace(SENTENCE_BREAK, " "))
    for mark in _PUNCTUATION:
        spaced = spaced.replace(mark, f" {mark} ")
    return spaced.encode().translate(_SEPARATORS).decode().split()


def find_indexes(tokens: list[str], token: str) -> list[int]:
    """Return every index of `token` in `tokens`. `list.index` is faster than a comparison of each token in Python."""
    index = -1
    return [index := tokens.index(token, index + 1) for _ in range(tokens.count(token))]
