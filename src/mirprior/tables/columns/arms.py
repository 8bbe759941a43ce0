"""Tables that give the hairpin in one column, and the mature name, accession, arm or sequence in another."""

import re
from dataclasses import replace

from mirprior.names.mirna_syntax import ParsedName, mentions_mirna, parse_mirna
from mirprior.tables.table import Table, compute_fraction

_QUALIFIERS = {
    re.compile(r"(?:mature,|star,)?(MIMAT\d{7})(?:_st)?"): "{} {}",
    re.compile(r"-?([35])\s?(?:[pP]|'|\N{PRIME})"): "{}-{}p",
    re.compile(r"([ACGTUacgtu]{16,30})"): "{} {}",
}
"""The cell that specifies the molecule, and how it joins the name. An earlier one is preferred."""


def select_mature_column(table: Table) -> Table:
    """Return `table` with the names from a column that specifies the arms, if its `mirna_column` specifies none."""
    names = [parse_mirna(cell) for cell in table.sample_column(table.mirna_column)]
    if any(name and (name.arm or name.accession.startswith("MIMAT")) for name in names):
        return table
    counts = {}
    for index in table.other_columns:
        if mentions_mirna(" ".join(cells := table.sample_column(index))):
            counts[index] = sum(map(_is_mature_of, map(parse_mirna, cells), names, strict=True))
    best = max(counts, key=counts.__getitem__, default=None)
    return replace(table, mirna_column=best) if best is not None and 2 * counts[best] > len(names) else table


def _is_mature_of(mature: ParsedName | None, hairpin: ParsedName | None) -> bool:
    if not mature or not hairpin:
        return False
    if hairpin.accession:
        return mature.accession.startswith("MIMAT")
    is_more_specific = mature.arm or (hairpin.is_precursor and not mature.is_precursor)
    return bool(is_more_specific) and mature.stem == hairpin.stem


def read_labels(table: Table) -> tuple[list[str], int | None]:
    """Return the label of each row, and the index of the column that completed those with no arm, if one did."""
    labels = table.labels
    first_cells = {index: list(filter(None, table.sample_column(index)))[:20] for index in table.other_columns}
    for pattern, template in _QUALIFIERS.items():
        for index, cells in first_cells.items():
            if compute_fraction(pattern.fullmatch, cells) > 0.5:
                pairs = zip(labels, map(pattern.fullmatch, table.get_column(index)), strict=True)
                completed = [_complete_label(label, template, match[1]) if match else label for label, match in pairs]
                return completed, index if completed != labels else None
    return labels, None


def _complete_label(label: str, template: str, qualifier: str) -> str:
    spelling = parse_mirna(label)
    if not spelling or spelling.accession or spelling.qualifier:
        return label
    specifies_species = qualifier.startswith("MIMAT") and not spelling.has_species_prefix
    if (spelling.arm or spelling.star) and not specifies_species:
        return label
    completed = template.format(label, qualifier)
    return completed if parse_mirna(completed) else template.format(spelling.hairpin, qualifier)
