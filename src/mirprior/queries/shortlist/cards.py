"""The cards, order sheet and references of a shortlist, which a report draws.

They are built from the columns alone, since a user may have merged, concatenated or filtered the table.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.biology.formatting import Statement, build_statements
from mirprior.biology.lookup import Biology, BiologyRecord
from mirprior.names.diseases import build_disease
from mirprior.sources.registry import SOURCES

MAX_CARDS = 25
_ORDER_COLUMNS = ["rank", "mature", "species", "arm", "mature_accession", "sequence"]
_CARD_COLUMNS = [
    "rank", "input", "mirna", "mature", "human_mature", "status", "why", "sequence", "pmids", "pubmed_search",
]  # fmt: skip


class Card(NamedTuple):
    row: dict
    record: BiologyRecord | None
    statements: list[Statement]


def _get_cells(table: pd.DataFrame, column: str) -> list:
    """Return the cells of `column`, with an empty string for a missing cell or column."""
    if column not in table:
        return [""] * len(table)
    return ["" if pd.isna(cell) else cell for cell in table[column].convert_dtypes()]


def list_row_names(table: pd.DataFrame) -> list[str]:
    """Return each row's mature name, or else its input label, or else the hairpin."""
    columns = [_get_cells(table, column) for column in ("mature", "input", "mirna")]
    return [mature or (mirna and (label or mirna)) for mature, label, mirna in zip(*columns, strict=True)]


def is_shortlist(table: pd.DataFrame) -> bool:
    """Return whether `table` is a shortlist in which some row still names a miRNA."""
    return table.attrs.get("result_type") == "shortlist" and any(list_row_names(table))


def build_order_sheet(table: pd.DataFrame) -> pd.DataFrame | None:
    """Return a row for each mature sequence, 5' to 3', with any caveat. A row with no sequence gives the reason.

    Return None for any other result type, or without the columns `mature` and `sequence`.
    """
    if not is_shortlist(table) or not {"mature", "sequence"} <= set(table.columns):
        return None
    sequences, notes = _get_cells(table, "sequence"), _get_cells(table, "order_note")
    rows = table.filter(_ORDER_COLUMNS).assign(length=[len(sequence) or None for sequence in sequences])
    if any(_get_cells(table, "same_sequence")):
        rows["same_sequence"] = _get_cells(table, "same_sequence")
    if any(notes):
        cells = zip(_get_cells(table, "input"), _get_cells(table, "mirna"), notes, strict=True)
        rows["note"] = [note and f"{label or mirna}: {note}" for label, mirna, note in cells]
    is_kept = np.where(list(map(bool, sequences)), ~pd.Index(sequences).duplicated(), list(map(bool, notes)))
    return rows[is_kept].convert_dtypes()


def _get_diseases(table: pd.DataFrame) -> list[str]:
    """Return each row's disease id or name. Concatenated shortlists have several."""
    default = table.attrs.get("provenance", {}).get("disease", "")
    pairs = zip(_get_cells(table, "disease_id"), _get_cells(table, "disease"), strict=True)
    return [str(disease_id or name or default) for disease_id, name in pairs]


def _load_biology(table: pd.DataFrame) -> dict[str, Biology]:
    """Return the biology of each disease of `table`."""
    return {name: Biology(build_disease(name) if name else None) for name in dict.fromkeys(_get_diseases(table))}


def build_cards(table: pd.DataFrame) -> list[Card]:
    if not is_shortlist(table):
        return []
    top = table[:MAX_CARDS]
    biology = _load_biology(top)
    rows = pd.DataFrame({column: _get_cells(top, column) for column in _CARD_COLUMNS}).to_dict("records")
    return [
        _build_card(row, biology[disease])
        for row, disease in zip(rows, _get_diseases(top), strict=True)
        if row["mature"] or row["why"]  # An outer merge adds rows that were never on the list.
    ]


def _build_card(row: dict, biology: Biology) -> Card:
    human = row["human_mature"] or row["mature"]
    mature = next((mature for mature in biology.get_matures(row["mirna"]) if mature.name == human), None)
    if mature is None:
        return Card(row, None, [])
    record = biology.get_record(row["mirna"], mature)
    statements = build_statements(record, biology.cohort_titles, row["sequence"])
    if row["mature"] != human and not row["sequence"]:  # A rodent's, whose seed cannot be compared.
        statements = [statement for statement in statements if statement.topic != "targets"]
    return Card(row | {"human_mature": human}, record, statements)


def list_credits(table: pd.DataFrame) -> list[str]:
    """Return the credit of each source that `table` used."""
    data = " ".join(map(str, {table.attrs.get("provenance", {}).get("data", ""), *_get_cells(table, "data")}))
    used = [source for source in SOURCES.values() if source.title in data]
    for biology in _load_biology(table[:MAX_CARDS]).values():
        used += [source for source in biology.sources if source.is_present]
    return list(dict.fromkeys(source.credit for source in used))


def list_cited_papers(cards: list[Card]) -> dict[str, list[int]]:
    """Return the PMIDs that each card's statements cite, by mature miRNA."""
    papers = {card.row["human_mature"]: [pmid for item in card.statements for pmid in item.pmids] for card in cards}
    return {mature: list(dict.fromkeys(pmids)) for mature, pmids in papers.items() if pmids}
