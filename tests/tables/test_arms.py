"""The label includes the arm, whichever column or text specifies it."""

import pytest

from mirprior.tables.io.files import Upload
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.results import read_results


def read_labels(text, **options):
    return read_results(Upload("file", text.encode()), ReadOptions(**options)).labels


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "miRNA,mature,log2FC\nhsa-mir-675,hsa-miR-675-5p,2\nhsa-mir-107,hsa-miR-107,1",
            ["hsa-miR-675-5p", "hsa-miR-107"],
        ),
        ("miRNA_ID\tmiRNA_region\tlog2FC\nhsa-mir-21\tstar,MIMAT0004494\t2", ["hsa-mir-21 MIMAT0004494"]),
        ("miRNA,arm,log2FC\nmiR-675,5p,2\nhsa-mir-16-1,3',2\nmiR-9,,1", ["miR-675-5p", "hsa-mir-16-1-3p", "miR-9"]),
        ("miRNA,reference,log2FC\nmiR-675,miR-16-5p,2\nmiR-9,miR-16-5p,2", ["miR-675", "miR-9"]),
        ("miRNA,accession,log2FC\nhsa-miR-21-3p,MIMAT0004494,2", ["hsa-miR-21-3p"]),
        ("miR-17 (3p), miR-21 (3p) and miR-9", ["miR-17(3p)", "miR-21(3p)", "miR-9"]),
        ("miR-199a-3p and -5p, -34b/c-5p", ["miR-199a-3p", "miR-199a-5p", "miR-34b/c-5p"]),
    ],
)
def test_labels(text, expected):
    assert read_labels(text) == expected


def test_mirna_column_option_overrides_detection():
    assert read_labels("miRNA,mature,log2FC\nhsa-mir-675,hsa-miR-675-5p,2", mirna_column="miRNA") == ["hsa-mir-675"]
