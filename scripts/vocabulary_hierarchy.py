"""The parents that `build_vocabulary.py` assigns to the concepts that are not MeSH descriptors.

A paper is propagated to every ancestor of its disease, so an uncertain parent is omitted.
"""

from vocabulary_terms import PARENTS_PATH, Term, read_table

from mirprior.names.disease_key import compute_search_key, tokenise_name
from mirprior.names.disease_variants import find_broader_concepts
from mirprior.names.vocabulary import GENERIC_CONCEPTS, Vocabulary, is_mesh

_STEM_LENGTH = 5
"""Distinguishes "lymph" from "lipom", and matches "sarcoidosis" with "sarcoid"."""
_COMMON_TOKENS = {"disease", "neoplasm", "syndrome", "system", "and"}


def build_hierarchy(terms: dict[str, Term], descriptor_by_term: dict[str, str], draft: Vocabulary) -> dict[str, str]:
    """Return the parents of every concept. `draft` has all names, and the hierarchy of MeSH alone."""
    parents = dict(draft.parents)
    vocabulary = Vocabulary((), draft.headings, parents, draft.concepts_by_key)  # A view of the mutable `parents`.
    explicit_parents = _read_explicit_parents(draft)
    for concept, added in explicit_parents.items():
        parents[concept] = " ".join([*vocabulary.get_parents(concept), *added])
    explicit_concepts = set(explicit_parents).union(*explicit_parents.values())

    def can_be_parent(concept: str) -> bool:
        # Most ontology terms have no evidence, and would only separate a disease from the ancestor that has some.
        return is_mesh(concept) or concept in explicit_concepts

    for concept, term in terms.items():
        if concept in draft.headings and concept not in explicit_parents:
            broader = find_broader_concepts(term.name, draft, can_be_parent)
            broader |= _select_descriptors(concept, terms, descriptor_by_term, draft, has_parent=bool(broader))
            acyclic = [parent for parent in broader if concept not in vocabulary.compute_lineage(parent)]
            parents[concept] = " ".join(acyclic)

    for concept in parents:
        if not is_mesh(concept):
            parents[concept] = " ".join(vocabulary.select_most_specific(vocabulary.get_parents(concept)))
    return {concept: parents[concept] for concept in parents if parents[concept]}


def _read_explicit_parents(draft: Vocabulary) -> dict[str, list[str]]:
    def resolve_concept(name: str) -> str:
        if concept := draft.get_unique_concept(compute_search_key(name)):
            return concept
        raise SystemExit(f"{PARENTS_PATH.name}: {name!r} does not resolve to exactly one disease")

    parents: dict[str, list[str]] = {}
    for names, parent_names in read_table(PARENTS_PATH):
        for name in names:
            parents.setdefault(resolve_concept(name), []).extend(map(resolve_concept, parent_names))
    return parents


def _select_descriptors(
    concept: str, terms: dict[str, Term], descriptor_by_term: dict[str, str], mesh: Vocabulary, has_parent: bool
) -> set[str]:
    """Return the descriptors that are ontology parents of `concept`, or ancestors whose heading shares a stem with it.

    Longer paths run through anatomy, and make a pituitary tumour a bone neoplasm. They are used only for a term that
    would otherwise have no parent.
    """
    term = terms[concept]
    direct = {descriptor_by_term[parent] for parent in term.parents if parent in descriptor_by_term} - GENERIC_CONCEPTS
    nearest = _find_nearest_descriptors(concept, terms, descriptor_by_term) - GENERIC_CONCEPTS
    similar = {descriptor for descriptor in nearest if _get_stems(mesh.headings[descriptor]) & _get_stems(term.name)}
    return direct | similar if direct or similar or has_parent else nearest


def _find_nearest_descriptors(concept: str, terms: dict[str, Term], descriptor_by_term: dict[str, str]) -> set[str]:
    visited: set[str] = set()
    stack = [concept]
    while stack:
        parents = {parent for parent in terms[stack.pop()].parents if parent in terms} - visited
        visited |= parents
        stack += [parent for parent in parents if parent not in descriptor_by_term]
    return {descriptor_by_term[term] for term in visited if term in descriptor_by_term}


def _get_stems(name: str) -> set[str]:
    return {token[:_STEM_LENGTH] for token in tokenise_name(name) if token not in _COMMON_TOKENS}
