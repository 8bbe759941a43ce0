"""Look-up of a disease by the tokens of its name: its lexical variants, and the broader diseases that it contains."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from mirprior.names.disease_key import compute_search_key, join_tokens, tokenise_name
from mirprior.names.vocabulary import GENERIC_CONCEPTS, Vocabulary, is_mesh

MAX_TOKENS = 8
"""A name of n tokens has 2^n subsets to look up."""
_MIN_KEY_LENGTH = 6
"""A shorter part of a label is more often a coincidental abbreviation than a disease."""
_TUMOUR_TOKEN = re.compile(r"neoplasm|.*(carcinoma|sarcoma|adenoma)")
_NON_SUBTYPE_TOKENS = frozenset({"like", "without", "not", "or", "susceptibility"})
"""An "X-like syndrome", or "X or Y", is not a subtype of X."""


def replace_token(tokens: Sequence[str], old: str, new: str) -> list[str]:
    return [new if token == old else token for token in tokens]


def _iter_variants(tokens: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield `tokens`, and then its variants: "cell" added to "squamous", and "carcinoma" swapped with "cancer"."""
    yield tokens
    if "squamous" in tokens and "cell" not in tokens:
        tokens = [*tokens, "cell"]
        yield tokens
    if "carcinoma" in tokens:
        yield replace_token(tokens, "carcinoma", "neoplasm")
    elif "neoplasm" in tokens and "benign" not in tokens:
        yield replace_token(tokens, "neoplasm", "carcinoma")


def find_concepts(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts of the first variant of `tokens` that is in `vocabulary`."""
    for variant in _iter_variants(tokens):
        if concepts := vocabulary.get_concepts(join_tokens(variant)):
            return concepts
    return []


def find_broader_concepts(label: str, vocabulary: Vocabulary, can_be_parent: Callable[[str], bool] = bool) -> set[str]:
    """Return the concepts that the largest proper subsets of the tokens of `label` name, and that of a tumour's site.

    For "acute colitis", the result is colitis.
    """
    tokens = [token for token in tokenise_name(label) if len(token) > 1]
    if len(tokens) > MAX_TOKENS or _NON_SUBTYPE_TOKENS.intersection(tokens):
        return set()
    excluded = {"", vocabulary.get_unique_concept(compute_search_key(label)), *GENERIC_CONCEPTS}

    def match_subsets(subsets: Iterator[tuple[str, ...]]) -> set[str]:
        keys = [key for key in map(join_tokens, subsets) if len(key) >= _MIN_KEY_LENGTH]
        return set(filter(can_be_parent, map(vocabulary.get_unique_concept, keys))) - excluded

    sites = set()
    if any(map(_TUMOUR_TOKEN.fullmatch, tokens)):
        sites = set(filter(is_mesh, match_subsets((token, "neoplasm") for token in tokens if token != "cell")))
    for size in range(len(tokens) - 1, 0, -1):
        if concepts := match_subsets(combinations(tokens, size)):
            return sites | concepts
    return sites
