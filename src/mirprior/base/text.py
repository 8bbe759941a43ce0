"""Formatting of counts and lists for messages."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice

_MAX_EXAMPLE_LENGTH = 40


class CountText(str):
    """A phrase such as "1,262 rows". In a note, its field is `value`."""

    value: int


def format_count(count: int, noun: str) -> str:
    text = CountText(f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s")
    text.value = int(count)
    return text


def format_examples(items: Collection[str], limit: int = 8, quote: Callable[[str], str] = str) -> str:
    """Return the first `limit` of `items`, each truncated and passed to `quote`, and the count of the others."""
    examples = ", ".join(quote(item[:_MAX_EXAMPLE_LENGTH]) for item in islice(items, limit))
    return f"{examples} and {len(items) - limit:,} more" if len(items) > limit else examples


def join_phrases(phrases: Sequence[str]) -> str:
    """Return `phrases` as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def replace_surrogates(text: str) -> str:
    """Replace with `?` each lone surrogate, which is how Python decodes a byte of a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()
