"""Inference of the species of a user's table."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from mirprior.base.text import format_examples
from mirprior.names.mirna_syntax import parse_mirna
from mirprior.queries.inputs.identity import HUMAN, SPECIES_NAMES, LabelResolver

_SPECIES_HEADER = re.compile(r"^\s*(species|organism|taxon)", re.IGNORECASE)
_SPECIES_PATTERNS = {
    HUMAN: re.compile(r"sapiens|\b(humans?|hsa|9606)\b", re.IGNORECASE),
    "mmu": re.compile(r"musculus|\b(mouse|mice|murine|mmu|10090)\b", re.IGNORECASE),
    "rno": re.compile(r"norvegicus|\b(rats?|rno|10116)\b", re.IGNORECASE),
}
_RODENT_GENE_SYMBOL = re.compile(r"Mir(let)?\d[\w-]*")
_MIN_STATED_FRACTION = 2 / 3
_MIN_CONFLICTING_FRACTION = 0.1
_MIN_CONFLICTING_LABELS = 3
"""Fewer labels of another species are spike-ins or typing errors."""


class TableSpecies(NamedTuple):
    code: str
    conflict: str = ""
    """The evidence that the samples are of another species. Empty if there is none."""


def infer_species(labels: Collection[str], columns: pd.DataFrame, resolver: LabelResolver) -> TableSpecies:
    """Return the species of most `labels`. If they have no prefix, a species column of `columns` has priority."""
    stated = _read_species_column(columns)
    has_prefix = (parsed.has_species_prefix for parsed in map(parse_mirna, labels) if parsed)
    if stated != TableSpecies(HUMAN) and 2 * sum(has_prefix) < len(labels):
        return stated

    counts = Counter({HUMAN: 0})
    counts.update(species for species in map(resolver.get_label_species, labels) if species)
    (majority, majority_count), *others = counts.most_common()
    if others and others[0][1] >= max(_MIN_CONFLICTING_LABELS, majority_count / 2):
        listing = " and ".join(f"{count:,} {SPECIES_NAMES[code]}" for code, count in counts.most_common(2))
        return TableSpecies(majority, f"it has {listing} names")
    if majority == HUMAN:
        rodent_labels = list(filter(_RODENT_GENE_SYMBOL.fullmatch, labels))
        if len(rodent_labels) < _MIN_CONFLICTING_LABELS:
            rodent_labels = list(filter(resolver.is_rodent_only, labels))
        if rodent_labels and len(rodent_labels) >= _MIN_CONFLICTING_FRACTION * len(labels):
            examples = format_examples(rodent_labels, 4)
            return TableSpecies(HUMAN, f"some of its names are a mouse's or a rat's ({examples})")
    return TableSpecies(majority)


def _read_species_column(columns: pd.DataFrame) -> TableSpecies:
    """Return the one species that most cells of a species column name. With no such column, return human."""
    for header in filter(_SPECIES_HEADER.search, map(str, columns.columns)):
        counts: Counter[tuple[str, ...]] = Counter()
        for cell, cell_count in columns[header].dropna().astype(str).value_counts().items():
            if cell.strip():
                counts[tuple(code for code, pattern in _SPECIES_PATTERNS.items() if pattern.search(cell))] += cell_count
        for codes, cell_count in counts.most_common(1):
            if len(codes) == 1 and cell_count > _MIN_STATED_FRACTION * counts.total():
                return TableSpecies(codes[0])
            return TableSpecies(HUMAN, f"`{header[:40]}` does not name one of human, mouse and rat")
    return TableSpecies(HUMAN)
