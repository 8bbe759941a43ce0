"""The tagger of human miRNA names, including lists such as "miR-17, -18a and -20a"."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from mirprior.names.mirbase import MirBase
from mirprior.names.mirnas import resolve_mirna

_NUMBER = r"(?P<number>[1-9][0-9]{0,4})(?P<letters>[a-z]{1,2}|[A-C]|-[a-c](?= |-[35]p))?"
_SUFFIX = (
    r"(?:(?:-|(?<=[a-z]))(?P<copy>[1-9])(?![0-9pP]))?"
    r"(?:[-_ ]?(?P<arm>[35])-?[pP]|(?P<star>\*))?"
    r"(?![A-Za-z0-9%'\N{PRIME}]|\.[0-9]{2})"
)
_NAME = re.compile(
    r"""[MmLl](?:(?<=[Mm])(?i:i(?:cro[- ]?(?:rna|ribonucleic\ acid)|r(?:na)?)(?P<plural>s)?)
                 (?:\ ?\((?i:mir(?:na)?s?(?:[/,]\ ?mir(?:na)?s?)?)\))?(?P<gap>[-_ ]{0,2})(?P<let>[Ll]et-?)?
               |(?<=\b[Ll])(?P<bare_let>(?:et|ET)[- ]?)(?=7))"""
    + _NUMBER.replace(" ", r"\ ")
    + _SUFFIX,
    re.VERBOSE,
)
_LIST_ITEM = re.compile(
    r"(?P<separator>/-?|[-~\N{TILDE OPERATOR}]|(?:, ?(?:and |or )?| and | or )-?)"
    rf"(?:{_NUMBER}|(?P<letter_only>[a-i])){_SUFFIX}"
)
_AFTER_LIST_ITEM = re.compile(r"[,;)/]|\.(?![0-9])| (?:and|or|w(?:ere|as)|are|in|expression|levels?)\b|$")
_QUANTITY = re.compile(
    r"[- ](?:h|hours?|days?|weeks?|months?|years?|nt|fold|times|up|down|of|out)(?:regulated)?\b|\.\d"
)
_PREFIX = re.compile(r"(?<![A-Za-z0-9])([A-Za-z0-9]+)-?$")
_MAX_PREFIX_LENGTH = 8
_RODENT_PREFIXES = {"mmu": "mouse", "rno": "rat"}
_ALLOWED_PREFIXES = frozenset({"hsa", "has", "pre", "pri", "exo", "ago", "sev", "lnc", "myc", "non", "the", "and"})
_NON_HUMAN_PREFIX = re.compile(
    r"[a-z]{3}|(?i:ebv|kshv|hcmv|hbv|hcv|hpv\d*|hsv\d?|hiv\d?|mdv\d?|cov2?|sv40|virus|viral|v|novel|plant"
    r"|cel|dme|dre|gga|bta|ssc|oar|cfa|ath|osa|gma|zma|sja)"
)
_CLUSTERS = {
    ("17", "92"): ("18a", "19a", "19b", "20a", "92a"),
    ("106b", "25"): ("93", "25"),
    ("106a", "363"): ("18b", "20b", "19b", "92a", "363"),
}
"""The members after the first, for each cluster that is named by its first and last miRNA."""


class MirnaSpan(NamedTuple):
    name: str
    """The current name with genomic copies pooled, or a family name."""
    arm: str
    rodent: str
    """The species of the prefix, if that is mouse or rat."""
    is_withdrawn: bool
    sentence: str
    sentence_index: int
    start: int
    end: int
    """`sentence[start:end]` is the name, or the whole list that contains it."""


class MirnaTagger:
    def __init__(self, mirbase: MirBase | None) -> None:
        self._mirbase = mirbase
        self._get_mirnas = lru_cache(maxsize=50_000)(self._resolve_label)

    def find_spans(self, sentences: list[str]) -> list[MirnaSpan]:
        spans = []
        for index, sentence in enumerate(sentences):
            lowered = sentence.lower()
            if "mir" not in lowered and "micro" not in lowered and "let" not in lowered:
                continue  # This prefilter is far faster than the pattern.
            for match in _NAME.finditer(sentence):
                rodent = _parse_species_prefix(sentence, match.start())
                if rodent is None or (match["gap"] == " " and _QUANTITY.match(sentence, match.end())):
                    continue
                labels, end = _expand_list(match, sentence)
                for name, arm, is_withdrawn in chain.from_iterable(map(self._get_mirnas, labels)):
                    spans.append(MirnaSpan(name, arm, rodent, is_withdrawn, sentence, index, match.start(), end))
        return spans

    def _resolve_label(self, label: str) -> list[tuple[str, str, bool]]:
        """Return the name, the arm and the withdrawn flag of each miRNA or family that `label` denotes."""
        mirnas = []
        for match in resolve_mirna(label, self._mirbase):
            if match.name:
                mirnas.append((match.name, match.arm, match.status == "withdrawn"))
            elif match.choices:  # A family.
                mirnas.append(("-".join(label.rstrip("*").split("-")[:3]), "", False))
        return mirnas


def _parse_species_prefix(sentence: str, start: int) -> str | None:
    """Return "mouse" or "rat", "" if the name at `start` may be human, or `None` for another species or a virus."""
    if start == 0 or sentence[start - 1] in " (/":
        return ""
    prefix = match[1] if (match := _PREFIX.search(sentence, max(0, start - _MAX_PREFIX_LENGTH), start)) else ""
    is_non_human = prefix not in _ALLOWED_PREFIXES and _NON_HUMAN_PREFIX.fullmatch(prefix)
    return _RODENT_PREFIXES.get(prefix.lower(), None if is_non_human else "")


def _expand_list(first: re.Match[str], sentence: str) -> tuple[list[str], int]:
    """Return the full labels of `first` and of the list items that follow it, and the end offset of the list."""
    prefix = "let" if first["let"] or first["bare_let"] else "mir"
    number, stem, end = first["number"], _format_stem(first), first.end()
    labels = [f"hsa-{prefix}-{stem}{_format_suffix(first)}"]
    while (item := _LIST_ITEM.match(sentence, end)) and _is_list_item(item, sentence, bool(first["plural"])):
        end = item.end()
        if item["letter_only"]:
            labels.append(f"hsa-{prefix}-{number}{item['letter_only']}{_format_suffix(item)}")
        elif len(item["separator"]) == 1 and (stem, item["number"]) in _CLUSTERS:
            labels += [f"hsa-mir-{member}" for member in _CLUSTERS[stem, item["number"]]]
        else:
            number = item["number"]
            prefix = prefix if number == "7" else "mir"
            labels.append(f"hsa-{prefix}-{_format_stem(item)}{_format_suffix(item)}")
    return labels, end


def _is_list_item(item: re.Match[str], sentence: str, is_plural: bool) -> bool:
    """Return whether `item` is a miRNA. A bare number or letter after a comma may be a count or an article."""
    separator = item["separator"]
    if _QUANTITY.match(sentence, item.end()):
        return False
    if item["letter_only"]:
        follows_letter = sentence[item.start() - 1].isalpha()
        is_explicit = separator.startswith("/") or separator.endswith(" -")
        return follows_letter and (is_explicit or (separator != "-" and item["letter_only"] != "a"))
    if len(separator) == 1:
        return len(item["number"]) > 1 or separator == "/"  # After a hyphen, one digit is a genomic copy.
    is_explicit = is_plural or separator.endswith("-") or bool(item["arm"] or item["letters"])
    return is_explicit or bool(_AFTER_LIST_ITEM.match(sentence, item.end()))


def _format_stem(match: re.Match[str]) -> str:
    return match["number"] + (match["letters"] or "").lstrip("-").lower()


def _format_suffix(match: re.Match[str]) -> str:
    arm = f"-{match['arm']}p" if match["arm"] else match["star"] or ""
    return f"-{match['copy']}{arm}" if match["copy"] else arm
