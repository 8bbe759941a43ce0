"""Fuzz the name parsers and the table readers. Any exception other than InputError is a bug.

pip install atheris
python scripts/fuzz.py -max_total_time=120 -max_len=400
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["mirprior.tables", "mirprior.names"]):
    from mirprior.base.errors import InputError
    from mirprior.data.build import build_dataset
    from mirprior.names.diseases import build_disease
    from mirprior.names.mirna_syntax import guess_mirna, parse_mirna
    from mirprior.names.mirnas import resolve_mirna_records
    from mirprior.sources.reference.mirbase import load_local_mirbase
    from mirprior.tables.associations import read_associations
    from mirprior.tables.io.files import Upload
    from mirprior.tables.read_options import ReadOptions
    from mirprior.tables.results import read_results

# Each byte from 128 up maps to a token, so that the fuzzer quickly generates names and tables.
TOKENS = [
    "hsa-", "miR-", "let-7", "21", "-5p", "*", "/", "MIMAT0000062", "mmu-", "hsa-mir-16-1", "miR-155", "miR-1",
    "\n", "\n", "\n", "\t", ",", ",", ",", ";", '"', " and ", "# ", "1. ",
    "miRNA", "disease", "pmid", "type", "species", "padj", "pvalue", "logFC", "FC", "baseMean", "_a", "up", "Down",
    "lung cancer", "(HCC)", "DOID:684", "non-", "mouse", "1e5", "NA", "ns", "<0.05", "-0.6", "2,5", "Inf", "0",
    "20000001", "\u0663", "\u00b2", "\u2013", "\ufeff",
]  # fmt: skip
READ_OPTIONS = [ReadOptions(), ReadOptions(mirna_column="2"), ReadOptions(change_column="2", p_column="3")]
MIRBASE = load_local_mirbase()


def check_input(raw: bytes) -> None:
    text = "".join(chr(byte) if byte < 128 else TOKENS[byte % len(TOKENS)] for byte in raw)
    check_names(text)
    for content in (text.encode(), raw):
        for options in READ_OPTIONS:
            with suppress(InputError):
                check_results(Upload("file", content), options)
        with suppress(InputError):
            check_associations(Upload("file", content))


def check_names(text: str) -> None:
    assert resolve_mirna_records(text, MIRBASE) and resolve_mirna_records(text, None)
    guess = guess_mirna(text)
    assert guess is None or parse_mirna(guess)
    build_disease(text)


def check_results(upload: Upload, options: ReadOptions) -> None:
    results = read_results(upload, options)
    assert results.labels
    assert results.user_columns.columns.is_unique
    assert 1 <= len(results.parse_report) <= 3
    for values in (results.user_columns, results.direction, results.log2_fold_change, results.p_value):
        assert values is None or len(values) == len(results.labels)


def check_associations(upload: Upload) -> None:
    data = build_dataset(upload.name, read_associations(upload).rows, MIRBASE)
    assert len(set(data.diseases)) == len(data.diseases)
    assert len(set(data.mirnas)) == len(data.mirnas)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_input)
    atheris.Fuzz()
