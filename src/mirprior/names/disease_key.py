"""The search key of a disease name: invariant to word order, plurals, spelling variants and punctuation.

The bundled vocabulary stores these keys, so run `scripts/build_vocabulary.py` after any change to them.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_STOP_WORDS = frozenset({"of", "the", "unspecific", "unspecified", "nos"})
SYNONYMS = {
    word: canonical
    for canonical, words in {
        "neoplasm": "cancer tumor tumour neoplasia malignancy",
        "stomach": "gastric",
        "colon": "colonic",
        "rectum": "rectal",
        "kidney": "renal",
        "liver": "hepatic",
        "lung": "pulmonary",
        "prostate": "prostatic",
        "ovary": "ovarian",
        "pancreas": "pancreatic pancrea",  # Plural stripping turns "pancreas" into the second.
        "esophagus": "esophageal",
        "larynx": "laryngeal",
        "uterus": "uterine",
        "testis": "testicular",
        "endometrium": "endometrial",
        "nasopharynx": "nasopharyngeal",
        "oropharynx": "oropharyngeal",
        "hypopharynx": "hypopharyngeal",
        "peritoneum": "peritoneal",
        "cervix": "cervical",
        "vulva": "vulvar",
        "penis": "penile",
        "heart": "cardiac",
        "skin": "cutaneous",
        "childhood": "pediatric",
        "disease": "disorder",
        "ischemia": "ischemic",
        "1": "i",
        "2": "ii",
        "3": "iii",
        "4": "iv",
    }.items()
    for word in words.split()
}
"""The token that replaces each of these words, such as "cancer" and "gastric", in a key."""
_GREEK = str.maketrans({"\N{GREEK SMALL LETTER ALPHA}": " alpha ", "\N{GREEK SMALL LETTER BETA}": " beta "})
_POSSESSIVE = re.compile("['`\N{RIGHT SINGLE QUOTATION MARK}]s?")
_MAX_ABBREVIATION_LENGTH = 4
"""The final s of AIDS or OSAS is not a plural suffix."""
_MIN_PREFIX_LENGTH = 3
"""A shorter prefix matches too many words."""


@lru_cache(maxsize=50_000)
def _normalise_word(word: str) -> str:
    if len(word) > _MAX_ABBREVIATION_LENGTH:
        word = re.sub(r"[ao]e(?=[a-z]{2})", "e", word)  # leukaemia, oesophagus
        word = re.sub(r"ies$", "y", word)
        word = re.sub(r"(?<![siu])s$", "", word)
    return SYNONYMS.get(word, word)


def tokenise_name(name: str) -> list[str]:
    """Return the tokens of `name`, which are its normalised words, in order."""
    text = unicodedata.normalize("NFKD", name.casefold().translate(_GREEK))
    text = _POSSESSIVE.sub("", "".join(letter for letter in text if not unicodedata.combining(letter)))
    # "non" is joined to the word that it negates, since a key does not preserve word order.
    text = re.sub(r"\bnon\W+", "non", text.replace("_", " "))
    text = re.sub(r"\btype(?=\d)", "type ", text)
    text = re.sub(r"(?<=\w)\+(?!\w)", " positive", text)
    return [_normalise_word(word) for word in re.findall(r"[^\W_]+", text) if word not in _STOP_WORDS]


def complete_token(prefix: str) -> set[str]:
    """Return `prefix`, and the token of each synonym that starts with it: "neoplasm" for "canc"."""
    if len(prefix) < _MIN_PREFIX_LENGTH:
        return {prefix}
    return {prefix} | {token for word, token in SYNONYMS.items() if word.startswith(prefix)}


def compute_search_key(name: str) -> str:
    return join_tokens(tokenise_name(name))


def join_tokens(tokens: Sequence[str]) -> str:
    """Return the search key of `tokens`, which is a result of `tokenise_name`."""
    if "neoplasm" in tokens:  # MeSH has one heading for the benign and malignant tumours of a site.
        tokens = [token for token in tokens if token != "malignant"]
    return " ".join(sorted(tokens))
