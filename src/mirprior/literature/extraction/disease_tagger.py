"""The disease tagger: longest matches against the vocabulary, and the abbreviations that a paper defines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from mirprior.literature.extraction.abbreviations import STANDARD_ABBREVIATIONS, find_definitions
from mirprior.literature.extraction.disease_roles import Role, classify_role, is_in_gene_name
from mirprior.literature.extraction.text import SENTENCE_BREAK, find_indexes
from mirprior.names.disease_key import tokenise_name
from mirprior.names.disease_variants import find_concepts
from mirprior.names.vocabulary import GENERIC_CONCEPTS, Vocabulary, is_mesh

_MAX_NAME_TOKENS = 9
"""Including "of" and "the"."""
_DISEASE_WORD = re.compile(
    r"\w{2,}(?:oma|itis|osis|asis|pathy|emia|plasia|penia|algia|uria|eclampsia)s?"
    r"|diabetes|depression|influenza|autism|fractures?|epilepsy|covid|covid19|(?:alzheimer|parkinson|crohn)\W?s"
)
"""One word names a disease only if it is a heading, or matches this. The vocabulary's other single words include
abbreviations ("all", "cold") and bare sites ("thymus", "pancreatic")."""
_STOP_WORDS = frozenset({"of", "the", "in", "by", "and", "or", "with", "to", "for"})
"""No name starts or ends with one."""
_CONJUNCTIONS = ("and", "or", ",")
_SKIPPED_WORDS = frozenset({"of", "the"})
_TUMOUR_NOUNS = frozenset({"neoplasm", "carcinoma", "adenocarcinoma"})
_ADJECTIVES = {
    "asthmatic": "asthma",
    "diabetic": "diabetes mellitus",
    "epileptic": "epilepsy",
    "hypertensive": "hypertension",
    "obese": "obesity",
    "osteoporotic": "osteoporosis",
    "preeclamptic": "preeclampsia",
    "septic": "sepsis",
}
_SUBJECT_NOUNS = frozenset({"patients", "subjects", "women", "men", "children", "mice", "mouse", "rats", "rat"})
"""Before these, an adjective names a disease: "diabetic rats"."""


class DiseaseSpan(NamedTuple):
    concept: str
    sentence_index: int
    role: Role


class _Match(NamedTuple):
    """A slice of the tokens that names a disease."""

    start: int
    end: int
    concept: str


@dataclass(frozen=True, slots=True)
class _Lexeme:
    """The vocabulary's entry for one token."""

    word: str = ""
    """The normalised token, which is empty if no name contains it."""
    concept: str = ""
    """The disease that the token names by itself, if any."""
    next_words: Set[str] = frozenset()
    """The possible second words of a name that starts with the token."""


_UNKNOWN_LEXEME = _Lexeme()


class DiseaseTagger:
    def __init__(self, terms: Vocabulary) -> None:
        self._terms = terms
        self._cooccurrences = _index_cooccurrences(terms)
        heads = [heading.partition(" of ")[0] for heading in terms.headings.values() if " of " in heading]
        self._head_nouns = {noun for head in heads for noun in tokenise_name(head)[-1:]} | _TUMOUR_NOUNS
        """The nouns that "of" can follow, such as "hernia" in "hernia of the diaphragm"."""
        self._get_lexeme = cache(self._build_lexeme)
        self._get_concept = cache(self._find_concept)
        self._adjectives = {word: self._find_concept(*tokenise_name(name)) for word, name in _ADJECTIVES.items()}
        self._abbreviations = {
            word: self._find_concept(*tokenise_name(name)) for word, name in STANDARD_ABBREVIATIONS.items()
        }

    def find_spans(self, tokens: list[str]) -> list[DiseaseSpan]:
        matches = self._match_names(tokens)
        abbreviations = self._resolve_abbreviations(tokens, matches)
        matched_indexes = {index for match in matches for index in range(match.start, match.end)}
        for adjective in self._adjectives.keys() & tokens:
            for index in find_indexes(tokens, adjective):
                if _SUBJECT_NOUNS.intersection(tokens[index + 1 : index + 2]):
                    matches.append(_Match(index, index + 1, self._adjectives[adjective]))
        for abbreviation in abbreviations.keys() & tokens:
            if concept := abbreviations[abbreviation]:
                indexes = set(find_indexes(tokens, abbreviation)) - matched_indexes
                matches += [_Match(index, index + 1, concept) for index in indexes]
        return _build_spans(sorted(matches), tokens)

    def _match_names(self, tokens: list[str]) -> list[_Match]:
        lexemes = [*map(self._get_lexeme, tokens), _UNKNOWN_LEXEME]
        matches: list[_Match] = []
        previous_end = 0
        for start, lexeme in enumerate(lexemes[:-1]):
            is_candidate = lexeme.concept or lexemes[start + 1].word in lexeme.next_words
            if is_candidate and start >= previous_end and (match := self._match_longest(lexemes, start)):
                if not is_in_gene_name(tokens, match.start, match.end):
                    matches += [*self._match_conjuncts(tokens, lexemes, match, previous_end), match]
                previous_end = match.end
        return matches

    def _match_longest(self, lexemes: list[_Lexeme], start: int) -> _Match | None:
        first = lexemes[start]
        longest = _Match(start, start + 1, first.concept) if first.concept else None
        if lexemes[start + 1].word not in first.next_words:
            return longest
        phrase = [first.word]
        for end, lexeme in enumerate(lexemes[start + 1 : start + _MAX_NAME_TOKENS], start + 2):
            if lexeme.word in _SKIPPED_WORDS:
                continue
            if lexeme.word not in self._cooccurrences[first.word]:
                break
            phrase.append(lexeme.word)
            if lexeme.word not in _STOP_WORDS and (concept := self._get_concept(*phrase)):
                longest = _Match(start, end, concept)
        return longest

    def _match_conjuncts(self, tokens: list[str], lexemes: list[_Lexeme], last: _Match, start: int) -> Iterator[_Match]:
        """Yield the words from index `start` that share the noun of `last`, as in "breast, lung and colon cancer"."""
        if last.end - last.start != 2:
            return
        noun = lexemes[last.end - 1].word
        for index in reversed(range(start, last.start)):
            if tokens[index] not in _CONJUNCTIONS:
                word = lexemes[index].word
                if not (tokens[index + 1] in _CONJUNCTIONS and word and (concept := self._get_concept(word, noun))):
                    return
                yield _Match(index, index + 1, concept)

    def _resolve_abbreviations(self, tokens: list[str], matches: list[_Match]) -> dict[str, str]:
        """Return the concept of each abbreviation. It is empty if the paper's definition is not a disease."""
        concepts = dict(self._abbreviations)
        matches_by_end = {match.end: match for match in matches}
        for abbreviation, start, end in find_definitions(tokens):
            if not (match := matches_by_end.get(end)):
                concepts[abbreviation] = ""
            elif match.start <= start or match.end - match.start > 1:
                concepts[abbreviation] = concepts[abbreviation + "s"] = match.concept
        return concepts

    def _build_lexeme(self, token: str) -> _Lexeme:
        if token.lower() in _STOP_WORDS:
            return _Lexeme(token.lower())
        token_words = tokenise_name(token)
        if len(token_words) != 1 or (word := token_words[0]) not in self._cooccurrences:
            return _UNKNOWN_LEXEME
        # Word order is ignored, but "tumor lymph node" must not match as "tumor of the lymph node" does.
        next_words = set() if word == "neoplasm" else self._cooccurrences[word]
        if word in self._head_nouns:
            next_words = next_words | {"of"}
        concept = self._find_concept(word)
        is_heading = is_mesh(concept) and token_words == tokenise_name(self._terms.headings[concept])
        return _Lexeme(word, concept if is_heading or _DISEASE_WORD.fullmatch(token.lower()) else "", next_words)

    def _find_concept(self, *phrase: str) -> str:
        """Return the concept that the words of `phrase` name, or "" if there is no single informative one."""
        concepts = find_concepts(phrase, self._terms)
        is_valid = len(concepts) == 1 and concepts[0] in self._terms.headings and concepts[0] not in GENERIC_CONCEPTS
        return concepts[0] if is_valid else ""


def _build_spans(matches: list[_Match], tokens: list[str]) -> list[DiseaseSpan]:
    """Add sentence indexes and roles to the sorted `matches`. In "without asthma or eczema", both have one role."""
    spans: list[DiseaseSpan] = []
    sentence_index = previous_end = 0
    for start, end, concept in matches:
        between = tokens[previous_end:start]
        sentence_index += between.count(SENTENCE_BREAK)
        role = spans[-1].role if spans and between in (["and"], ["or"]) else classify_role(tokens, start)
        spans.append(DiseaseSpan(concept, sentence_index, role))
        previous_end = end
    return spans


@lru_cache(maxsize=1)
def _index_cooccurrences(terms: Vocabulary) -> dict[str, set[str]]:
    """Return, for each word, the words that occur in a name with it. A match is extended only by these."""
    cooccurrences: dict[str, set[str]] = defaultdict(set)
    for name in terms.concepts_by_key:
        name_words = name.split()
        if not _TUMOUR_NOUNS.isdisjoint(name_words):
            name_words += ["neoplasm", "carcinoma"]  # These are interchangeable.
        for word in name_words:
            cooccurrences[word].update(name_words)
    return cooccurrences
