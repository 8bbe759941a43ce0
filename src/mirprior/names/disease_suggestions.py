"""Suggestions for a disease name that does not resolve. None is ever accepted without the user's confirmation."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice, product
from pathlib import Path

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from mirprior.names.disease_key import SYNONYMS, compute_search_key, join_tokens, tokenise_name
from mirprior.names.disease_variants import MAX_TOKENS, find_concepts, replace_token
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.vocabulary import GENERIC_CONCEPTS, UNKNOWN_CONCEPT, Vocabulary, is_mesh

INFORMAL_NAMES_PATH = Path(__file__).with_name("informal_disease_names.tsv")
_MIN_MISSPELLING_LENGTH = 3
_MIN_CORRECTION_LENGTH = 4
"""Shorter tokens are mostly abbreviations, and one is not a misspelling of another."""
_MIN_TWO_EDIT_LENGTH = 7
"""Two edits turn a shorter token into a different word."""
_PHONETIC_DISTANCE = 1.5
"""The distance of a token with the same phonetic key: between one edit and two."""
_SUPERSET_PENALTY = 0.25
"""Added to the distance of a corrected token that is only part of a name."""
_PHONETIC_RULES = (
    (r"\bp(?=[ns])|(?<=r)h", ""), ("ph", "f"), ("x", "ks"), ("c(?=[eiy])|z", "s"), ("ch?|q", "k"),
    ("[aeiouy]+", "a"), (r"(\w)\1+", r"\1"),
)  # fmt: skip
_MIN_DESCENDANT_FRACTION = 0.75
"""A concept with this fraction of an ancestor's evidence precedes it: Breast Neoplasms precedes Breast Diseases."""
_MAX_ABBREVIATION_LENGTH = 4
_MAX_ACRONYM_LENGTH = 6
"""For a name in upper case. An abbreviation is one edit from many unrelated names, so it is never corrected."""
_MAX_PREFIX_LENGTH = 6
"""A longer token is usually a complete word."""
_MAX_TOKEN_CORRECTIONS = 8
_MAX_NAME_CORRECTIONS = 2_000
"""These two bound the search. The nearest corrections are tried first."""
_MIN_SIMILARITY = 85
_MAX_SIMILARITY_GAP = 5
"""In percent; the gap is to the best match. Less similar names share little more than "disease" or "neoplasm"."""
_CAUSE = re.compile(r".*\b(?:induced|associated|related|mediated|positive|negative|resistant)\b", re.IGNORECASE)
_CONTEXT = re.compile(
    r"\s(?:with|without|in|after|following|due to|secondary to|caused by)\s.*|\s\w+ metastas[ie]s", re.IGNORECASE
)
_PREFIXED_ACRONYM = re.compile(r"([a-z])([A-Z]{2,})")
"""The lower-case prefix is a qualifier, as in mCRC."""
_QUALIFIERS = tokenise_name(
    "advanced aggressive early experimental human invasive late localized locally metastatic mild murine "
    "onset primary progressive recurrent refractory relapsed severe sporadic stage"
)
_CANCER_PROCESSES = frozenset({"metastasis", "metastase", "carcinogenesis", "tumorigenesis"})
_BROAD_CONCEPTS = GENERIC_CONCEPTS | {"D009369", "D002277", "D007239", "D014947", "D009362", "D012008", "D063646"}
"""Also Neoplasms, Carcinoma, Infections, Wounds and Injuries, Neoplasm Metastasis, Recurrence and Carcinogenesis."""


def suggest_concepts(text: str, count_evidence: Callable[[str], int]) -> list[str]:
    """Return concepts for `text`, best first. Those with evidence precede the others, and its count breaks a tie."""
    vocabulary, tokens = _add_informal_names(get_vocabulary()), tokenise_name(text)
    tiers = _find_tiers(tokens, text, vocabulary) if tokens else []
    counts = {concept: count_evidence(concept) for concept in set().union(*tiers) - {UNKNOWN_CONCEPT}}
    concepts = [concept for tier in tiers for concept in _sort_tier(counts.keys() & tier, tokens, counts, vocabulary)]
    return sorted(dict.fromkeys(concepts), key=lambda concept: counts[concept] == 0)


def _sort_tier(tier: set[str], tokens: Sequence[str], counts: dict[str, int], vocabulary: Vocabulary) -> list[str]:
    """Sort `tier` by evidence in `counts`. Without any, prefer MeSH, the cancer of a site, and a name like `tokens`."""
    dominant_counts = {
        ancestor: counts[concept]
        for concept in sorted(tier, key=counts.__getitem__)
        for ancestor in tier & vocabulary.compute_lineage(concept).keys() - {concept}
        if counts[concept] >= _MIN_DESCENDANT_FRACTION * counts[ancestor] > 0
    }

    def get_sort_key(concept: str) -> tuple[int, bool, bool, bool, int, float, str]:
        heading = tokenise_name(vocabulary.headings[concept])
        return (
            -dominant_counts.get(concept, counts[concept]),
            concept in dominant_counts,
            not is_mesh(concept),
            "neoplasm" not in heading,
            len(set(heading).difference(tokens)),
            -fuzz.ratio(join_tokens(heading), join_tokens(tokens)),
            concept,
        )

    return sorted(tier, key=get_sort_key)


@lru_cache(maxsize=2)
def _add_informal_names(vocabulary: Vocabulary) -> Vocabulary:
    """Return a copy of `vocabulary` that also has the names in `INFORMAL_NAMES_PATH`."""
    concepts_by_key = dict(vocabulary.concepts_by_key)
    for line in INFORMAL_NAMES_PATH.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names, headings = (map(compute_search_key, column.split("; ")) for column in line.split("\t"))
            concepts_by_key |= dict.fromkeys(names, " ".join(map(vocabulary.get_unique_concept, headings)))
    return replace(vocabulary, concepts_by_key=concepts_by_key)


def _find_tiers(tokens: Sequence[str], text: str, vocabulary: Vocabulary) -> list[list[str]]:
    """Return groups of concepts that match `text` equally well, best first."""
    concepts = find_concepts(tokens, vocabulary)
    if concepts and UNKNOWN_CONCEPT not in concepts:
        return [[concept] for concept in concepts]
    if concepts or _is_abbreviation(tokens, text):
        return [concepts, *_match_abbreviation(text.strip(), vocabulary), _match_supersets(tokens, vocabulary)]
    corrected = _match_respaced(tokens, vocabulary) or _match_corrected(tokens, vocabulary)
    if concepts := corrected + _match_completed(tokens, vocabulary):
        return [concepts]
    if any(tiers := [*_match_unqualified(text, vocabulary), _match_supersets(tokens, vocabulary)]):
        return tiers
    as_cancer = ["neoplasm" if token in _CANCER_PROCESSES else token for token in tokens if token not in _QUALIFIERS]
    return [find_concepts(as_cancer, vocabulary) or _match_fuzzily(tokens, vocabulary)]


def _is_abbreviation(tokens: Sequence[str], text: str) -> bool:
    max_length = _MAX_ABBREVIATION_LENGTH if text[1:].islower() else _MAX_ACRONYM_LENGTH
    return len(tokens) == 1 and len(tokens[0]) <= max_length


def _match_abbreviation(text: str, vocabulary: Vocabulary) -> list[list[str]]:
    """Return tiers for the MeSH headings with the initials `text`, after its meanings without a qualifier prefix."""
    index = _build_initials_index(vocabulary)
    tiers = [index.get(text.lower(), [])]
    if not (match := _PREFIXED_ACRONYM.fullmatch(text)):
        return tiers
    prefix, acronym = match[1], match[2].lower()
    candidates = index.get(acronym, [])
    # A candidate that also has a name with such a qualifier, as in "primary Sjogren syndrome", precedes the others.
    qualified = [
        concept
        for concept, qualifier in product(candidates, _QUALIFIERS)
        if qualifier[0] == prefix
        and find_concepts([qualifier, *tokenise_name(vocabulary.headings[concept])], vocabulary)
    ]
    return [qualified, *([concept] for concept in vocabulary.get_concepts(acronym)), candidates, *tiers]


@lru_cache(maxsize=2)
def _build_initials_index(vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Return the MeSH concepts by the initials of their uninverted headings: "pa" for "Arthritis, Psoriatic"."""
    index: dict[str, list[str]] = {}
    for concept in filter(is_mesh, vocabulary.headings):
        words = re.findall(r"\b(?!of\b)\w[\w']*", " ".join(reversed(vocabulary.headings[concept].lower().split(", "))))
        if len(words) > 1:
            index.setdefault("".join(word[0] for word in words), []).append(concept)
    return index


@lru_cache(maxsize=2)
def _build_lexicon(vocabulary: Vocabulary) -> dict[str, str]:
    """Return the token of each word of any name."""
    lexicon = {token: token for key in vocabulary.concepts_by_key for token in key.split()}
    return lexicon | {word: tokenise_name(word)[0] for word in SYNONYMS}


def _encode_phonetically(text: str) -> str:
    """Return `text` with each word replaced by its phonetic key, which is equal for "sirosis" and "cirrhosis"."""
    for pattern, replacement in _PHONETIC_RULES:
        text = re.sub(pattern, replacement, text)
    return text


@lru_cache(maxsize=2)
def _build_phonetic_keys(vocabulary: Vocabulary) -> dict[str, str]:
    """Return the phonetic key of each word of the lexicon."""
    lexicon = _build_lexicon(vocabulary)
    return dict(zip(lexicon, _encode_phonetically(" ".join(lexicon)).split(" "), strict=True))


def _find_corrections(token: str, vocabulary: Vocabulary) -> list[tuple[str, float]]:
    """Return the known tokens that `token` equals or may misspell, each with its edit distance, nearest first."""
    if len(token) < _MIN_MISSPELLING_LENGTH or not token.isalpha():
        return [(token, 0)]
    lexicon = _build_lexicon(vocabulary)
    max_distance = 2 if len(token) >= _MIN_TWO_EDIT_LENGTH else 1
    matches = process.extract(token, list(lexicon), scorer=OSA.distance, score_cutoff=2, limit=None)
    distances: dict[str, float] = {word: distance for word, distance, _ in matches if distance <= max_distance}
    if token not in lexicon and len(token) > _MAX_ABBREVIATION_LENGTH:
        key = _encode_phonetically(token)
        homophones = [word for word, other_key in _build_phonetic_keys(vocabulary).items() if other_key == key]
        distances |= {word: min(distances.get(word, 2), _PHONETIC_DISTANCE) for word in homophones}
        # An anagram within two edits, such as a word with one letter moved, counts as one edit.
        distances |= {word: 1 for word, _, _ in matches if sorted(word) == sorted(token)}
    corrections = [
        (lexicon[word], distances[word])
        for word in sorted(distances, key=distances.__getitem__)
        if word == token or (len(word) >= _MIN_CORRECTION_LENGTH and not _is_contradictory([token], [word]))
    ]
    return corrections[:_MAX_TOKEN_CORRECTIONS] or [(token, 0)]


def _match_respaced(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts that match with two tokens joined, or an unknown token split in two."""
    variants = []
    for index, token in enumerate(tokens[:MAX_TOKENS]):
        before, after = tokens[:index], tokens[index + 1 :]
        if after:
            variants.append([*before, token + after[0], *after[1:]])
        if token not in _build_lexicon(vocabulary):
            variants += [[*before, token[:offset], token[offset:], *after] for offset in range(1, len(token))]
    return _match_variants((tokenise_name(" ".join(variant)) for variant in variants), vocabulary)


def _match_variants(variants: Iterable[Sequence[str]], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts of all `variants`, except those of a short abbreviation, which may match by coincidence."""
    matches = (find_concepts(variant, vocabulary) for variant in variants)
    return [concept for concepts in matches if UNKNOWN_CONCEPT not in concepts for concept in concepts]


def _match_corrected(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts whose names are at the minimum edit distance from `tokens`.

    A single misspelt token may also be part of a name, as "hepatocellular" is.
    """
    if len(tokens) > MAX_TOKENS:
        return []
    by_distance: dict[float, list[str]] = {}
    is_unknown_word = len(tokens) == 1 and tokens[0] not in _build_lexicon(vocabulary)
    for variant in islice(product(*(_find_corrections(token, vocabulary) for token in tokens)), _MAX_NAME_CORRECTIONS):
        corrected, distances = zip(*variant, strict=True)
        if concepts := find_concepts(corrected, vocabulary):
            by_distance.setdefault(sum(distances), []).extend(concepts)
        elif is_unknown_word and sum(distances) < 2 and (concepts := _match_supersets(corrected, vocabulary)):
            by_distance.setdefault(sum(distances) + _SUPERSET_PENALTY, []).extend(concepts)
    return by_distance[min(by_distance)] if by_distance else []


def _match_completed(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts that match with one truncated word completed, as in "colon adeno" or "panc cancer"."""
    variants = []
    for prefix in tokens[:MAX_TOKENS]:
        if _MIN_MISSPELLING_LENGTH <= len(prefix) <= _MAX_PREFIX_LENGTH:
            completions = {token for word, token in _build_lexicon(vocabulary).items() if word.startswith(prefix)}
            variants += [replace_token(tokens, prefix, completion) for completion in completions]
    return _drop_broad_concepts(_match_variants(variants, vocabulary), vocabulary)


def _match_unqualified(text: str, vocabulary: Vocabulary) -> list[list[str]]:
    """Return tiers for the disease itself, and then for its cause: "sepsis-induced AKI in mice" is primarily an AKI."""
    tiers = []
    for phrase in dict.fromkeys([_CAUSE.sub("", _CONTEXT.sub("", text)), text]):
        tokens = [token for token in tokenise_name(phrase) if token not in _QUALIFIERS][-MAX_TOKENS:]
        if tokens and not _is_abbreviation(tokens, phrase):
            tiers.append(_drop_broad_concepts(_match_corrected(tokens, vocabulary), vocabulary))
        tiers += _match_subsets(tokens, vocabulary)
    return tiers


def _match_subsets(tokens: Sequence[str], vocabulary: Vocabulary) -> list[list[str]]:
    """Return a tier for each of the two largest sizes at which a subset of `tokens` names a concept."""
    tiers = (_match_variants(combinations(tokens, size), vocabulary) for size in range(len(tokens), 0, -1))
    return [concepts for tier in tiers if (concepts := _drop_broad_concepts(tier, vocabulary))][:2]


def _drop_broad_concepts(concepts: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """Drop the broadest headings, and the ontology terms that have no other parent, such as "injury"."""
    return [
        concept
        for concept in concepts
        if concept not in _BROAD_CONCEPTS
        and (is_mesh(concept) or not _BROAD_CONCEPTS.issuperset(vocabulary.get_parents(concept)))
    ]


def _match_supersets(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts with a name that has all `tokens` and one more, as for "hepatocellular" or "Huntington"."""
    longest_token = max(tokens, key=len)
    keys = [key for key in vocabulary.concepts_by_key if longest_token in key and key.count(" ") == len(tokens)]
    concepts = (vocabulary.get_unique_concept(key) for key in keys if set(tokens) <= set(key.split()))
    return _drop_broad_concepts(filter(None, concepts), vocabulary)


def _match_fuzzily(tokens: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the concepts with the most similar keys. This is the fallback for many typos or a different suffix."""
    keys = list(vocabulary.concepts_by_key)
    matches = [
        (concept, score)
        for key, score, _ in process.extract(join_tokens(tokens), keys, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY)
        if (concept := vocabulary.get_unique_concept(key)) and not _is_contradictory(tokens, key.split())
    ]
    return [concept for concept, score in matches if score >= matches[0][1] - _MAX_SIMILARITY_GAP]


def _is_contradictory(tokens: Iterable[str], other_tokens: Iterable[str]) -> bool:
    """Return whether two names are opposites: alcoholic and nonalcoholic, hyper- and hypo-, or type 1 and type 2."""
    for token, other in product(set(tokens) - set(other_tokens), set(other_tokens) - set(tokens)):
        is_negation = token.startswith("non") != other.startswith("non") and token[-4:] == other[-4:]
        if is_negation or {token[:4], other[:4]} == {"hype", "hypo"} or len(token) == len(other) == 1:
            return True
    return False
