"""The search terms that are sent to PubMed. They are fixed, or derived from the disease vocabulary alone."""

import re

from mirprior.names.disease_key import SYNONYMS, compute_search_key
from mirprior.names.vocabulary import Vocabulary, find_descendants, is_mesh

MIRNA_QUERY = "microRNAs[mh] OR microRNA*[tiab] OR miRNA*[tiab] OR miR[tiab] OR let-7[tiab]"
RETRACTION_QUERY = '"Retracted Publication"[pt]'
_OPERATORS = frozenset({"and", "or", "not"})
_MAX_ABBREVIATION_LENGTH = 4
"""A name this short, such as AD, has many meanings, and an abstract that uses it also spells it out."""
_BRITISH_DIGRAPHS = {
    r"(?<=[a-z])emi(?=a|c)": "aemi",
    r"\bhem": "haem",
    r"esophag": "oesophag",
    r"edema": "oedema",
    r"pedi(?=atric|c)": "paedi",
    r"\bceliac": "coeliac",
    r"rrhea": "rrhoea",
    r"\bfet(?=al|us)": "foet",
    r"gyneco": "gynaeco",
}
"""A search key has the American spelling, and PubMed does not map the spelling of a word with a field tag."""


def build_disease_query(vocabulary: Vocabulary, concept: str) -> str:
    """Return the search for the papers on miRNAs and on `concept` or a descendant.

    A recent record has no MeSH heading, so each name is also searched as the conjunction of its words, in any order.
    """
    clauses = [f'"{vocabulary.headings[concept]}"[mh]'] if is_mesh(concept) else []
    for tokens in _list_minimal_names(vocabulary, {concept, *find_descendants(vocabulary, concept)}):
        clauses.append(f"({' AND '.join(map(_format_token, tokens))})")
    return f"({MIRNA_QUERY}) AND ({' OR '.join(clauses)})"


def _list_minimal_names(vocabulary: Vocabulary, concepts: set[str]) -> list[list[str]]:
    """Return the tokens of each name of `concepts`, except a name that has all the tokens of another."""
    keys = {compute_search_key(vocabulary.headings[concept]) for concept in concepts}
    for key, meanings in vocabulary.concepts_by_key.items():
        if len(key) > _MAX_ABBREVIATION_LENGTH and ":" not in key and concepts.issuperset(meanings.split()):
            keys.add(key)
    minimal: list[frozenset[str]] = []
    for tokens in sorted({frozenset(key.split()) - _OPERATORS for key in keys}, key=len):
        if tokens and not any(map(tokens.issuperset, minimal)):
            minimal.append(tokens)
    return sorted(map(sorted, minimal))


def _format_token(token: str) -> str:
    """Return the disjunction of the words that a search key normalises to `token`."""
    words = {token, *(word for word, canonical in SYNONYMS.items() if canonical == token)}
    for pattern, replacement in _BRITISH_DIGRAPHS.items():
        words |= {re.sub(pattern, replacement, word) for word in words}
    words |= {re.sub(r"(?<![aeiou])y$", "ie", word) + "s" for word in words if len(word) > 3 and word[-1] != "s"}
    if token.startswith("non"):
        words.add(f"non-{token.removeprefix('non')}")
    disjunction = " OR ".join(f"{word}[tiab]" for word in sorted(words))
    return f"({disjunction})" if len(words) > 1 else disjunction
