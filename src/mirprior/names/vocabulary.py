"""The disease vocabulary: MeSH descriptors, the ontology terms that descend from them, and their names."""

import gzip
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

VOCABULARY_PATH = Path(__file__).with_name("diseases.json.gz")
GENERIC_CONCEPTS = frozenset({"D004194", "D013577", "D000208", "D002908"})
"""Disease, Syndrome, Acute Disease and Chronic Disease, which are uninformative as parents."""
UNKNOWN_CONCEPT = "?"
"""A placeholder among the concepts of a short abbreviation, for its meanings that the vocabulary lacks."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A concept is an ID: of a MeSH descriptor (`D008175`), or of a term of Mondo, Disease Ontology or mirprior."""

    sources: tuple[str, ...]
    headings: Mapping[str, str]
    parents: Mapping[str, str]
    """The space-separated direct parents of each concept."""
    concepts_by_key: Mapping[str, str]
    """The space-separated concepts of each search key."""

    def get_concepts(self, key: str) -> list[str]:
        return self.concepts_by_key.get(key, "").split()

    def get_unique_concept(self, key: str) -> str:
        """Return the concept of the search key `key`, or an empty string unless it has exactly one."""
        concepts = self.get_concepts(key)
        return concepts[0] if len(concepts) == 1 else ""

    def get_parents(self, concept: str) -> list[str]:
        return self.parents.get(concept, "").split()

    def get_children(self, concept: str) -> list[str]:
        return self._children.get(concept, [])

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for concept in filter(is_mesh, self.parents):
            for parent in self.get_parents(concept):
                children.setdefault(parent, []).append(concept)
        return children

    def compute_lineage(self, concept: str, extra_parents: Iterable[str] = ()) -> dict[str, int]:
        """Return the shortest distance from `concept` to itself and to each ancestor, by breadth-first search."""
        distances = {concept: 0}
        frontier = [*self.get_parents(concept), *extra_parents]
        distance = 1
        while frontier := sorted(set(frontier) - distances.keys()):
            distances.update(dict.fromkeys(frontier, distance))
            frontier = [parent for ancestor in frontier for parent in self.get_parents(ancestor)]
            distance += 1
        return distances

    def select_most_specific(self, concepts: Iterable[str]) -> list[str]:
        """Return those of `concepts` that are neither generic nor an ancestor of another, sorted."""
        candidates = set(concepts) - GENERIC_CONCEPTS
        return sorted(candidates.difference(*(self.compute_lineage(other).keys() - {other} for other in candidates)))


@cache
def find_descendants(vocabulary: Vocabulary, key: str) -> frozenset[str]:
    """Return the concepts below `key`. MeSH has a few cycles, so the traversal skips visited concepts."""
    visited, stack = set[str](), [key]
    while stack:
        children = set(vocabulary.get_children(stack.pop())) - visited
        visited |= children
        stack += children
    return frozenset(visited)


def is_mesh(concept: str) -> bool:
    return concept[:1] == "D" and concept[1:].isdigit()


def derive_parents(tree_numbers: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Return the parents of each descriptor, from its `tree_numbers` in one MeSH release."""
    by_number = {number: concept for concept, numbers in tree_numbers.items() for number in numbers}
    return {
        concept: " ".join(sorted({by_number.get(number.rpartition(".")[0], concept) for number in numbers} - {concept}))
        for concept, numbers in tree_numbers.items()
    }


def is_disease_tree(tree_number: str) -> bool:
    return tree_number.startswith(("C", "F03"))


@cache
def load_bundled_vocabulary() -> Vocabulary:
    stored = json.loads(gzip.decompress(VOCABULARY_PATH.read_bytes()))
    return Vocabulary(tuple(stored["sources"]), stored["headings"], stored["parents"], stored["meanings"])
