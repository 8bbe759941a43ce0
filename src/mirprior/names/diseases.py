"""Resolution of a disease name to a concept, and to its ancestors in the MeSH hierarchy."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mirprior.base.limits import MAX_NAME_LENGTH
from mirprior.names.disease_ids import normalise_id, resolve_cross_reference
from mirprior.names.disease_key import compute_search_key, join_tokens, tokenise_name
from mirprior.names.disease_variants import find_broader_concepts, find_concepts, replace_token
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.resolution import Status
from mirprior.names.vocabulary import GENERIC_CONCEPTS, UNKNOWN_CONCEPT, is_mesh
lazy from mirprior.names.disease_suggestions import suggest_concepts  # A name that resolves needs no RapidFuzz.

_TRAILING_PARENTHETICAL = re.compile(r"(.+?)\s*\(([^()]*)\)\s*")
_CANCER_TOKENS = ("neoplasm", "carcinoma", "adenocarcinoma")


class Disease(NamedTuple):
    """A disease of a data set. Saved files hold the fields in this order.

    Attributes
    ----------
    name : str
        The display name.
    key : str
        The concept ID, or else the search key. Labels with equal keys are one disease.
    lineage : dict of str to int
        The distance to `key` itself and to each ancestor, by concept ID.
    """

    name: str
    key: str
    lineage: dict[str, int]

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def mesh_id(self) -> str | None:
        return self.key if is_mesh(self.key) else None

    @property
    def in_hierarchy(self) -> bool:
        return is_mesh(self.key) or len(self.lineage) > 1


class DiseaseMatch(NamedTuple):
    status: Status
    name: str = ""
    id: str = ""
    choices: tuple[str, ...] = ()


def resolve_disease(text: str) -> DiseaseMatch:
    """Match `text` exactly, up to word order, spelling variants and synonyms. An approximate match is rejected."""
    headings = get_vocabulary().headings
    concepts = _resolve_concepts(text)
    if len(concepts) == 1:
        return DiseaseMatch("resolved", headings[concepts[0]], concepts[0])
    choices = tuple(headings[concept] for concept in concepts if concept != UNKNOWN_CONCEPT)
    return DiseaseMatch("ambiguous", choices=choices) if len(choices) > 1 else DiseaseMatch("unknown")


def _resolve_concepts(text: str) -> list[str]:
    vocabulary = get_vocabulary()
    if len(text) > MAX_NAME_LENGTH:
        return []
    if identifier := normalise_id(text):
        return [identifier] if identifier in vocabulary.headings else resolve_cross_reference(identifier)
    if concepts := find_concepts(tokenise_name(text), vocabulary):
        return concepts
    match = _TRAILING_PARENTHETICAL.fullmatch(text)
    return _resolve_parenthetical(*match.groups()) if match else []


def _resolve_parenthetical(name: str, parenthetical: str) -> list[str]:
    """Accept a `parenthetical` that restates `name`: "Lung Neoplasms (D008175)", "AD (Alzheimer's)", "glioma (GL)"."""
    concepts = _resolve_concepts(name)
    if common_concepts := [concept for concept in _resolve_concepts(parenthetical) if concept in concepts]:
        return common_concepts
    initials = {word[0] for word in name.upper().split()}
    is_abbreviation = parenthetical.isupper() and " " not in parenthetical and parenthetical[0] in initials
    return concepts if is_abbreviation else []


def build_disease(label: str, fallback_parent: str = "") -> Disease:
    """Return the disease for a data file's `label`. `fallback_parent` is the heading that the file assigns to it."""
    vocabulary = get_vocabulary()
    match = resolve_disease(label)
    key = match.id or compute_search_key(label) or label
    parents = [] if match.id else vocabulary.select_most_specific(find_broader_concepts(label, vocabulary))
    if not is_mesh(key) and not parents and not vocabulary.get_parents(key):
        parents = list(filter(is_mesh, [resolve_disease(fallback_parent).id]))
    uses_heading = is_mesh(key) or (match.id and _should_replace_label(label, match.name))
    return Disease(match.name if uses_heading else label, key, vocabulary.compute_lineage(key, parents))


def _should_replace_label(label: str, heading: str) -> bool:
    """Return whether `label` is an ID, an abbreviation, or `heading` with one token spelt differently."""
    label_tokens, heading_tokens = set(tokenise_name(label)), set(tokenise_name(heading))
    has_one_new_token = len(label_tokens - heading_tokens) == 1
    return bool(normalise_id(label)) or (has_one_new_token and len(label_tokens) in (1, len(heading_tokens)))


def find_related_concepts(disease: Disease) -> list[str]:
    """Return the other concepts that a query for `disease` may have meant, most probable first.

    They are its name with another term for cancer, its name without the qualifier, and its direct parents.
    """
    vocabulary = get_vocabulary()
    tokens = tokenise_name(disease.name)
    variants = [replace_token(tokens, old, new) for old in _CANCER_TOKENS if old in tokens for new in _CANCER_TOKENS]
    related = [vocabulary.get_unique_concept(join_tokens(variant)) for variant in variants]
    unqualified = find_broader_concepts(disease.name, vocabulary)
    parents = [concept for concept, distance in disease.lineage.items() if distance == 1]
    # A parent that the name contains precedes one that only the hierarchy gives.
    related += sorted(parents, key=lambda parent: parent not in unqualified)
    related += sorted(unqualified & disease.lineage.keys())
    return [concept for concept in dict.fromkeys(related) if concept not in {"", disease.key, *GENERIC_CONCEPTS}]


def suggest_diseases(text: str, limit: int = 5, count_evidence: Callable[[str], int] = lambda _: 0) -> list[str]:
    """Return up to `limit` headings that match `text` with its typos corrected or its qualifier removed, best first.

    `count_evidence` returns the amount of evidence on a concept, so that studied diseases come first.
    """
    concepts = suggest_concepts(text[:MAX_NAME_LENGTH], count_evidence)
    return [get_vocabulary().headings[concept] for concept in concepts[:limit]]
