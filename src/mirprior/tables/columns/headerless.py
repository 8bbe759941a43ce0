"""Recognition of DESeq2's results without their header."""

from dataclasses import replace

import numpy as np

from mirprior.tables.columns.numbers import read_numbers
from mirprior.tables.table import Table

_DESEQ2_HEADER = ["miRNA", "baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"]


def add_deseq2_header(table: Table) -> Table:
    """Return `table` with DESeq2's header if it has none, and its Wald statistic equals change / standard error."""
    if table.header is not None or table.width != len(_DESEQ2_HEADER) or table.mirna_column != 0:
        return table
    values = np.array([read_numbers(table.sample_column(index))[0] for index in table.other_columns])
    complete = values[:, np.isfinite(values).all(axis=0)]
    mean, change, error, statistic, p_value, adjusted = complete
    is_in_range = (mean >= 0) & (error > 0) & (p_value >= 0) & (p_value <= adjusted) & (adjusted <= 1)
    with np.errstate(all="ignore"):
        is_wald = np.allclose(statistic, change / error, rtol=0.1, atol=0.1)  # Wide enough for rounded values.
    if not (complete.size and is_in_range.all() and is_wald):
        return table
    remark = "the table has no header, but its numbers are DESeq2's, so it was given DESeq2's column names"
    return replace(table, header=_DESEQ2_HEADER, remarks=(*table.remarks, remark))
