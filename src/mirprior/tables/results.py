"""Parsing a user's list or results table of miRNAs.

`io.files` decodes the sheets, `layout.sheets` locates the table in them, `columns.roles` selects its columns, and
`columns.measures` parses their values. Each step records what it skips, and `parse_report` builds the notes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from os import PathLike

import numpy as np
import pandas as pd

from mirprior.base import limits
from mirprior.base.errors import InputError
from mirprior.base.notes import Message, Note, Option
from mirprior.base.text import format_count, format_examples
from mirprior.tables import parse_report as report
from mirprior.tables.columns import measures
from mirprior.tables.columns.arms import read_labels, select_mature_column
from mirprior.tables.columns.directions import StatedDirections, read_stated_directions
from mirprior.tables.columns.headerless import add_deseq2_header
from mirprior.tables.columns.numbers import infer_decimal_mark
from mirprior.tables.columns.roles import assign_roles
from mirprior.tables.columns.unused import check_unrecognised_p_values, find_numeric_columns, find_samples, list_unused
from mirprior.tables.io.files import Upload, read_file, read_sheets
from mirprior.tables.layout.blocks import find_other_mirna_columns, read_transposed
from mirprior.tables.layout.detection import build_no_mirnas_error, build_table, reset_index, to_grid
from mirprior.tables.layout.sheets import find_table
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.table import Table, sample_evenly

type ListSource = str | PathLike[str] | pd.DataFrame | Upload | Iterable[str]
"""A path, a table, or the names themselves."""


@dataclass(frozen=True, eq=False)
class Results:
    """A parsed list or results table. Every array has an entry for each label."""

    name: str
    labels: list[str]
    user_columns: pd.DataFrame
    """The user's columns, unmodified, with unique names."""
    direction: np.ndarray
    """1 for up, -1 for down and 0 for unknown: from the change, or from a column of directions."""
    log2_fold_change: np.ndarray | None = None
    """NaN where it is missing, and infinite where a group had no reads."""
    p_value: np.ndarray | None = None
    """The adjusted one if there is one. `<0.05` is just below 0.05, `ns` is 1, and a missing one is NaN."""
    p_is_adjusted: bool = False
    abundance: np.ndarray | None = None
    """Mean counts, counts per million or intensity, on a linear scale."""
    has_numbers_without_p: bool = False
    """Whether the table has numeric columns, although no p-value was found or specified."""
    sample_columns: tuple[str, ...] = ()
    """The headers of the samples, if the table is a sample matrix with no change or p-value."""
    parse_report: tuple[Note, ...] = ()
    """The sheet, columns and scale that were used, the skipped rows with their reasons, and any remarks."""
    resolved_options: ReadOptions = field(default_factory=ReadOptions)
    """The names of the sheet and the columns that were used."""
    sheets: tuple[str, ...] = ()
    """The names of all the sheets that can be selected."""
    skipped_names: tuple[str, ...] = ()
    """Every miRNA that occurs only in skipped rows or sheets. The parse report lists the first few."""


def read_results(source: ListSource, options: ReadOptions | None = None) -> Results:
    """Parse `source`. If it has two plausible interpretations, raise AmbiguityError, which names the option to set."""
    options = options or ReadOptions()
    if isinstance(source, str | PathLike):
        source = read_file(source)
    if isinstance(source, Upload):
        return _parse_table(find_table(source.name, read_sheets(source), options), options)
    if isinstance(source, pd.DataFrame):
        return _read_frame(reset_index(source), options)
    if rows := [[str(name)] for name in source]:
        return _parse_table(Table("your list", None, rows, 0), options)
    raise InputError("The list is empty. Give at least one miRNA.")


def _read_frame(frame: pd.DataFrame, options: ReadOptions) -> Results:
    limits.check_size(len(frame), limits.MAX_LIST_ROWS, "rows", "your table")
    grid = to_grid(frame)
    if transposed := read_transposed("your table", grid):
        return _parse_table(transposed, options)
    if (table := build_table("your table", grid)) is None:
        raise build_no_mirnas_error("The DataFrame", [grid])
    if options.mirna_column is not None:
        table = replace(table, mirna_column=table.resolve_column(options.mirna_column, Option("mirna_column")))
    user_columns = frame.copy() if frame.columns.is_unique else frame.set_axis(table.column_names, axis="columns")
    return replace(_parse_table(table, options), user_columns=user_columns)


def _parse_table(table: Table, options: ReadOptions) -> Results:
    limits.check_size(len(table.rows), limits.MAX_LIST_ROWS, "rows", table.name)
    decimal_mark = infer_decimal_mark(chain.from_iterable(sample_evenly(table.rows)))
    table = add_deseq2_header(replace(table, decimal_mark=decimal_mark))
    if options.mirna_column is None:
        table = select_mature_column(table)
    roles = assign_roles(table, options)
    direction_columns, change_columns = ([column.index for column in role] for role in (roles.direction, roles.change))
    stated = read_stated_directions(table, direction_columns, change_columns)
    change = measures.read_changes(table, roles.change, stated, options.change_scale) if roles.change else None
    p_value = measures.read_p_values(table, roles.p_value) if roles.p_value else None
    abundance = measures.read_abundance(table, roles.abundance) if roles.abundance else None
    direction = stated.directions
    if change:
        direction = np.where(np.isnan(change.values), direction, np.sign(change.values))
    labels, arm_column = read_labels(table)
    skipped_names = report.find_skipped_names(table.skipped, labels)

    numeric = find_numeric_columns(table)
    samples = [] if change or p_value or direction.any() else find_samples(table, numeric)
    used = {column.index for columns in roles for column in columns}.union(samples)
    if options.p_column is None and not roles.p_is_adjusted:
        check_unrecognised_p_values(table, {index: numeric[index] for index in numeric if index not in used}, roles)
    is_matrix = bool(samples) and options.change_column is None and options.p_column is None
    has_numbers_without_p = p_value is None and options.p_column is None and bool(numeric)

    remarks = [*table.remarks, *_generate_remarks(table, stated, direction), *(abundance.remarks if abundance else ())]
    if arm_column is not None:
        remarks.append(f"names were completed from {table.format_column(arm_column)}")
    if is_matrix:
        remarks.append(f"the table is a matrix of samples, which needs groups ({_format_columns(table, samples)})")
    if change is None and options.change_column is None and numeric and not is_matrix:
        remarks.append(t"no fold change was found (see {Option('change_column')})")
    if has_numbers_without_p and not is_matrix:
        remarks.append(t"no p-value was found (see {Option('p_column')})")
    if statistics := list_unused(table, numeric, used, has_p_value=bool(p_value or options.p_column)):
        remarks.append(f"unused: {_format_columns(table, statistics)}")
    sources = {
        "names": table.format_column(table.mirna_column) if table.width > 1 else None,
        "change": change and change.description,
        "direction": stated.origin if stated.directions.any() else None,
        "adjusted p-value" if roles.p_is_adjusted else "unadjusted p-value": p_value and p_value.description,
        "abundance": abundance and abundance.description,
    }
    skipped_note = report.build_skipped_note(table.skipped, skipped_names)
    notes = report.build_summary_note(table, sources), skipped_note, report.build_remarks_note(remarks)
    return Results(
        name=table.name,
        labels=labels,
        user_columns=pd.DataFrame(table.rows, columns=table.column_names, dtype=object),
        direction=direction.astype(int),
        log2_fold_change=change.values if change else None,
        p_value=p_value.values if p_value else None,
        p_is_adjusted=roles.p_is_adjusted,
        abundance=abundance.values if abundance else None,
        has_numbers_without_p=has_numbers_without_p,
        sample_columns=tuple(table.column_names[index] for index in samples) if is_matrix else (),
        parse_report=tuple(filter(None, notes)),
        resolved_options=ReadOptions(
            table.sheet,
            table.column_names[table.mirna_column] if table.origin_column is None else None,
            next((table.column_names[column.index] for column in roles.change or roles.direction), None),
            next((table.column_names[column.index] for column in roles.p_value), None),
            options.change_scale,
        ),
        sheets=table.sheets,
        skipped_names=tuple(skipped_names),
    )


def _format_columns(table: Table, indexes: Sequence[int]) -> str:
    # The items are indexes, because truncating a formatted name would remove its closing backtick.
    return format_examples(list(map(str, indexes)), 4, quote=lambda index: table.format_column(int(index)))


def _generate_remarks(table: Table, stated: StatedDirections, direction: np.ndarray) -> Iterator[Message]:
    """Yield the remarks on other miRNA columns, and on `stated` directions that differ from the final `direction`."""
    if other_columns := find_other_mirna_columns(table):
        column = table.format_column(other_columns[0])
        yield t"the other miRNAs in {column} were not looked up (see {Option('mirna_column')})"
    if conflict_count := int((direction * stated.directions < 0).sum()):
        yield f"in {format_count(conflict_count, 'row')} the change's sign overrode the stated direction"
    if ambiguous_count := int((stated.is_ambiguous & (direction == 0)).sum()):
        examples = format_examples(stated.ambiguous_texts, report.MAX_EXAMPLES, repr)
        yield (
            f"the change in {format_count(ambiguous_count, 'row')} was left unknown, since {examples} "
            "may be up or down in the disease (write just `up` or `down`)"
        )
