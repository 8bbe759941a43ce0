"""Normalising tables that are formatted for display: side by side, under sub-headings, or transposed."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from mirprior.base import limits
from mirprior.base.errors import LimitError
from mirprior.base.notes import Option
from mirprior.names.mirna_syntax import looks_like_mirna, mentions_mirna
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.columns.numbers import is_number
from mirprior.tables.headers import is_mirna_header
from mirprior.tables.io.files import Grid
from mirprior.tables.layout.detection import MISSING_VALUES, is_comment, is_control_name, is_mirna_cell, resize_row
from mirprior.tables.table import SAMPLE_ROWS, Skipped, Table, compute_fraction, count_filled, make_unique

_ACCESSION = re.compile(r"mi(mat)?\d{7}", re.IGNORECASE)
_MARKDOWN_RULE = re.compile(r"[=:+\s]*---[-=:+\s]*|```\w*")
"""Markdown's line under a header, and its code fence."""
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)
_ANNOTATION_HEADER = re.compile(
    r"family|cluster|precursor|hairpin|seed|ortholog|homolog|reference|normali[sz]|previous|alias"
)
_MAX_STACKED_COLUMNS = 200
"""Beyond those of the widest part. Stacking pads each row with the columns of every other part."""


def read_transposed(name: str, grid: Grid) -> Table | None:
    """Return the transpose of `grid` if its miRNAs are the headers of numeric columns, and otherwise None."""
    name_counts = [sum(map(is_mirna_cell, row)) * (not is_comment(row)) for row in grid[:SAMPLE_ROWS]]
    start = name_counts.index(max(name_counts))
    labels, samples = grid[start], grid[start + 1 :]
    mirna_columns = [index for index, label in enumerate(labels) if looks_like_mirna(label)]
    values = [row[index] for row in samples[:10] for index in mirna_columns if index < len(row)]
    is_mirna_row = len(mirna_columns) > 1 and not labels[-1].endswith("-") and not any(name_counts[start + 1 :])
    if not is_mirna_row or compute_fraction(is_number, values) <= 0.5:
        return None
    if all(len(row) == len(labels) + 1 for row in samples):  # R writes no header for the row names.
        labels = ["", *labels]
    limits.check_size(len(samples), limits.MAX_COLUMNS, "samples", name)
    rows = list(map(list, zip(labels, *(resize_row(row, len(labels)) for row in samples), strict=True)))
    header = None if looks_like_mirna(labels[0]) else ["miRNA", *rows.pop(0)[1:]]
    other_rows = [row for row in rows if not looks_like_mirna(row[0])]
    skipped = (Skipped("above the table", grid[:start]), Skipped("whose header is not a miRNA", other_rows))
    remark = "the table is transposed, so its headers were read as the miRNAs"
    return Table(name, header, [row for row in rows if looks_like_mirna(row[0])], 0, skipped=skipped, remarks=(remark,))


def find_other_mirna_columns(table: Table) -> list[int]:
    """Return the indexes of the columns of other miRNAs. The precursor or accession of a row's miRNA is not one."""
    indexes, rows = [], table.rows[:SAMPLE_ROWS]
    for index in table.other_columns:
        if not mentions_mirna("\n".join(row[index] for row in rows)):
            continue
        filled_rows = [row for row in rows if row[index].strip().lower() not in MISSING_VALUES]
        pairs = [(row[table.mirna_column], row[index]) for row in filled_rows if is_mirna_cell(row[index])]
        mismatch_count = sum(not _can_be_same_mirna(*pair) for pair in pairs)
        has_same_header = table.header is not None and table.header[index] == table.header[table.mirna_column]
        if (has_same_header or 2 * len(pairs) >= len(filled_rows)) and 2 * mismatch_count >= len(pairs) > 0:
            indexes.append(index)
    return indexes


def _can_be_same_mirna(first: str, second: str) -> bool:
    has_accession = bool(_ACCESSION.search(first) or _ACCESSION.search(second))
    return has_accession or re.findall(r"\d+", first)[:1] == re.findall(r"\d+", second)[:1]


def split_blocks(table: Table) -> dict[str, Table]:
    """Return the side-by-side blocks of `table`, by a label that locates each. Most tables are one block."""
    candidates = find_other_mirna_columns(table)
    samples = filter(None, (list(filter(None, table.sample_column(index))) for index in range(table.width)))
    has_only_names = bool(candidates) and all(compute_fraction(looks_like_mirna, cells) >= 0.5 for cells in samples)
    block_columns = [index for index in candidates if _starts_block(table, index, has_only_names)]
    if not block_columns:
        return {"": table}
    name_columns = sorted([table.mirna_column, *block_columns])
    offset = name_columns[0]  # A block may have columns, such as a rank, to the left of its names.
    header = table.header or [""] * table.width
    starts = [0]
    for previous, index in pairwise(name_columns):
        starts.append(max(index - offset if header[index - offset] == header[0] else index, previous + 1))
    blocks, labels = [], []
    header_counts, has_captions = Counter(header), count_filled(table.caption) > 1
    for name_column, (start, end) in zip(name_columns, pairwise([*starts, table.width]), strict=True):
        indexes = [index for index in range(start, end) if header[index].strip() or any(table.get_column(index))]
        rows = [[row[index] for index in indexes] for row in table.rows]
        block_header = [header[index] for index in indexes] if table.header else None
        blocks.append(Table(table.name, block_header, list(filter(count_filled, rows)), indexes.index(name_column)))
        caption = " ".join(table.caption[start:end]).strip() if has_captions else ""
        unique_header = header[name_column].strip() if header_counts[header[name_column]] == 1 else ""
        labels.append(f"{caption} {unique_header}".strip() or f"column {name_column + 1}")
    blocks[0] = replace(blocks[0], skipped=table.skipped)
    return dict(zip(make_unique(labels), blocks, strict=True))


def _starts_block(table: Table, index: int, has_only_names: bool) -> bool:
    """Return False if column `index` annotates the row's miRNA, as its family or its normalisation reference does."""
    if table.header is None:
        return True
    # The header of each of the two miRNA columns, and that of the column after it if there is one.
    (first, *after_first), (second, *after_second) = (
        map(_strip_duplicate_suffix, table.header[start : start + 2]) for start in (table.mirna_column, index)
    )
    if first == second or (parse_heading_direction(first) and parse_heading_direction(second)):
        return True
    return not _ANNOTATION_HEADER.search(second) and (has_only_names or after_first == after_second != [])


def _strip_duplicate_suffix(header: str) -> str:
    """R and pandas append a number to a duplicate header."""
    return re.sub(r"\.+\d+$", "", header.strip().lower())


def extract_sub_headings(table: Table) -> Table:
    """Return `table` without sub-headings, footnotes and repeated headers. A heading applies to the rows below it."""
    heading = table.header[table.mirna_column] if table.header else ""
    if not parse_heading_direction(heading) and count_filled(table.caption) == 1:
        heading = "".join(table.caption)
    rows, headings, notes = [], [], []
    for row in table.rows:
        if _is_note(table, row):
            notes.append(row)
            text = " ".join(row).strip() if count_filled(row) == 1 else row[table.mirna_column]
            heading = heading if is_mirna_header(text) or not text.strip() else text
        else:
            rows.append(row)
            headings.append(heading)
    skipped = (*table.skipped, Skipped("of headings or notes", notes))
    has_direction = any(map(parse_heading_direction, set(headings)))
    return replace(table, rows=rows, headings=headings if has_direction else (), skipped=skipped) if rows else table


def _is_note(table: Table, row: list[str]) -> bool:
    label = row[table.mirna_column].strip()
    if looks_like_mirna(label):
        return False
    if _SUMMARY.fullmatch(label):
        return True
    if count_filled(row) == 1:
        return not is_control_name(label)
    is_header = table.header is not None and all(row[index] == table.header[index] for index in table.other_columns)
    return is_header or bool(_MARKDOWN_RULE.fullmatch("".join(row)))


def stack_tables(parts: dict[str, Table], origin_header: str) -> Table:
    """Concatenate `parts`, aligning columns by name. A last column, `origin_header`, holds the key of each part."""
    first = next(iter(parts.values()))
    if len(parts) == 1:
        return first
    mirna_headers = {part.column_names[part.mirna_column] for part in parts.values()}
    mirna_header = mirna_headers.pop() if len(mirna_headers) == 1 else "miRNA"
    part_headers = {origin: _rename_mirna_column(part, mirna_header) for origin, part in parts.items()}
    header = list(dict.fromkeys(name for names in part_headers.values() for name in names))
    if len(header) > max(part.width for part in parts.values()) + _MAX_STACKED_COLUMNS and len(parts) > 10:
        raise LimitError(
            t"{first.name} has {len(parts):,} {origin_header}s with different headers, too many to stack. "
            t"Choose one with {Option('mirna_column')} or {Option('sheet')}, or give them the same headers."
        )
    limits.check_size(
        len(header) * sum(len(part.rows) for part in parts.values()), limits.MAX_CELLS, "cells", first.name
    )

    rows, headings = [], []
    for origin, part in parts.items():
        for row, heading in zip(part.rows, part.headings or [""] * len(part.rows), strict=True):
            cells = dict(zip(part_headers[origin], row, strict=True))
            rows.append([*(cells.get(name, "") for name in header), origin])
            headings.append(heading if parse_heading_direction(heading) else origin)
    remark = f"{len(parts)} {origin_header}s were stacked ({', '.join(label[:30] for label in list(parts)[:6])})"
    return Table(
        first.name,
        make_unique([*header, origin_header]),
        rows,
        header.index(mirna_header),
        headings=headings,
        origin_column=len(header),
        skipped=tuple(skipped for part in parts.values() for skipped in part.skipped),
        remarks=tuple(dict.fromkeys([remark, *(remark for part in parts.values() for remark in part.remarks)])),
    )


def _rename_mirna_column(table: Table, name: str) -> list[str]:
    """Return the unique column names of `table`, with `name` for its miRNA column."""
    _, *names = make_unique([name, *(table.column_names[index] for index in table.other_columns)])
    names.insert(table.mirna_column, name)
    return names
