"""The maximum sizes of an input. HMDD 4.0 has 13 MB, 54,000 rows, 1,900 miRNAs and 2,400 diseases."""

from mirprior.base.errors import LimitError

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 400_000_000
MAX_ROWS = 1_000_000
MAX_LIST_ROWS = 100_000
MAX_LINE_BYTES = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 30_000_000
MAX_MIRNAS = 10_000
MAX_DISEASES = 10_000
MAX_PAIRS = 40_000_000
MAX_NAME_LENGTH = 300
MAX_RECORDS = 1_000_000
MAX_RECORD_BYTES = 10_000_000
MAX_ABSTRACT_LENGTH = 50_000


def check_size(size: int, limit: int, unit: str, source: str) -> None:
    """Raise `LimitError` if `size` exceeds `limit`. `unit` is a plural noun, and `source` is the name of the input."""
    if size > limit:
        raise LimitError(t"{source} has more than the limit of {limit:,} {unit}. Use a smaller part of it.")
