"""The notes that report how a user's table was parsed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from string.templatelib import Template

from mirprior.base.notes import Message, Note, join_messages
from mirprior.base.text import format_count, format_examples
from mirprior.names.mirna_syntax import looks_like_mirna, mentions_mirna
from mirprior.tables.table import Skipped, Table

MAX_EXAMPLES = 5
"""The number of cells that a message quotes."""


def build_summary_note(table: Table, sources: Mapping[str, str | None]) -> Note:
    """Return the note on what was read. `sources` describes the column of each role, or is None if it has none."""
    row_count = format_count(len(table.rows), "row" if table.width > 1 else "name")
    sheet = t" of the sheet {table.sheet}" if table.sheet else t""
    roles = ", ".join(f"{role} from {source}" for role, source in sources.items() if source)
    return Note("table.summary", t"Read {row_count}{sheet}{': ' if roles else ''}{roles}.")


def find_skipped_names(skipped: Sequence[Skipped], labels: Iterable[str]) -> list[str]:
    """Return the miRNAs that `skipped` names, alone in a cell or within a sentence, and that are not in `labels`."""
    cells = (cell for part in skipped for row in part.rows for cell in row if mentions_mirna(cell))
    words = (word for cell in cells for word in ([cell] if looks_like_mirna(cell) else cell.split()))
    names = dict.fromkeys(word.strip(" .,;:") for word in words if mentions_mirna(word))
    read_names = set(labels)
    return [name for name in names if name not in read_names]


def build_skipped_note(skipped: Sequence[Skipped], names: Sequence[str]) -> Note | None:
    """Return the note that counts the rows of `skipped` by reason, and lists the first of their miRNA `names`."""
    row_counts = Counter(part.reason for part in skipped for _ in part.rows)
    reasons = ", ".join(f"{format_count(count, 'row')} {reason}" for reason, count in row_counts.items())
    examples = t", with {format_examples(names, MAX_EXAMPLES)}" if names else t""
    return Note("table.skipped_rows", t"Skipped {reasons}{examples}.") if row_counts else None


def build_remarks_note(remarks: Sequence[Message]) -> Note | None:
    """Return `remarks` joined into one sentence. Each is a clause that starts with literal text."""
    if not remarks:
        return None
    first = remarks[0] if isinstance(remarks[0], Template) else Template(remarks[0])
    capitalised = Template(first.strings[0][0].upper() + first.strings[0][1:], *list(first)[1:])
    return Note("table.remarks", t"{join_messages('; ', [capitalised, *remarks[1:]])}.")
