"""Sequence comparison of mature miRNAs. Databases and species trim the ends differently, so ends may be shifted."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

MIN_OVERLAP = 16
"""In bases, of about 22. Shorter matches occur at random among thousands of miRNAs."""
_KMER_LENGTH = 7
"""Sequences are aligned where they share a k-mer of the length of a seed."""


class Alignment(NamedTuple):
    """An ungapped alignment. A better alignment sorts first."""

    mismatches: int
    shift: int
    """The distance between the 5' ends. If it is not 0, the seeds differ."""
    overhang: int
    """The distance between the 3' ends."""


class Similarity(StrEnum):
    """In descending order of similarity. The values are shown to users."""

    IDENTICAL = "same sequence"
    LENGTH_DIFFERS = "same but for its length"
    SAME_SEED = "same seed, different sequence"
    OFFSET = "annotated with a one-base offset"
    DIFFERENT_SEED = "different seed"


def get_seed(sequence: str) -> str:
    """Return bases 2 to 8 of `sequence`, which determine a miRNA's targets."""
    return sequence[1:8]


def compare_sequences(sequence: str, other: str) -> Similarity:
    """Return the similarity class of two orthologous mature sequences."""
    if sequence == other:
        return Similarity.IDENTICAL
    if sequence.startswith(other) or other.startswith(sequence):
        return Similarity.LENGTH_DIFFERS
    if get_seed(sequence) == get_seed(other):
        return Similarity.SAME_SEED
    if get_seed(sequence) == get_seed(other[1:]) or get_seed(sequence[1:]) == get_seed(other):
        return Similarity.OFFSET
    return Similarity.DIFFERENT_SEED


class SequenceIndex[Key]:
    """A k-mer index of (key, sequence) entries."""

    def __init__(self, entries: Iterable[tuple[Key, str]]) -> None:
        self._entries = list(entries)
        self._occurrences: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for index, (_, sequence) in enumerate(self._entries):
            for start, kmer in enumerate(_split_kmers(sequence)):
                self._occurrences[kmer].append((index, start))

    def find_matches(self, query: str, max_mismatches: int) -> list[tuple[Alignment, Key]]:
        """Return the alignment and key of each entry within `max_mismatches` of `query`, best first."""
        offsets = {
            (index, start - query_start)
            for query_start, kmer in enumerate(_split_kmers(query))
            for index, start in self._occurrences.get(kmer, ())
        }
        matches = []
        for index, offset in sorted(offsets):
            key, reference = self._entries[index]
            alignment = _align_sequences(query, reference, offset)
            if alignment and alignment.mismatches <= max_mismatches:
                matches.append((alignment, key))
        return sorted(matches, key=lambda match: match[0])


def _split_kmers(sequence: str) -> list[str]:
    return [sequence[start : start + _KMER_LENGTH] for start in range(len(sequence) - _KMER_LENGTH + 1)]


def _align_sequences(query: str, reference: str, offset: int) -> Alignment | None:
    """Return the alignment in which `query` starts at index `offset` of `reference`, or None below `MIN_OVERLAP`."""
    query, reference = query[max(-offset, 0) :], reference[max(offset, 0) :]
    if min(len(query), len(reference)) < MIN_OVERLAP:
        return None
    mismatches = sum(base != reference_base for base, reference_base in zip(query, reference, strict=False))
    return Alignment(mismatches, abs(offset), abs(len(query) - len(reference)))
