"""A numeric column is read on the correct scale, reported as unused, or the cause of an error."""

import math
from pathlib import Path

import numpy as np
import pytest

from mirprior import InputError
from mirprior.tables.io.files import Upload
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.results import read_results

CASES = Path(__file__).parent / "cases"


def read_text(text, **options):
    return read_results(Upload("table", text.encode()), ReadOptions(**options))


def read_case(name, **options):
    return read_results(CASES / name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "expected", "description"),
    [
        ("voom_aveexpr.csv", [2**-1.2, 2**6.4, 2**16.1], "`AveExpr` (log2; an intensity, if from an array)."),
        ("log10_abundance.csv", [1000, 10**2.5], "`log10(baseMean)` (log10)."),
        ("thousands_separator.tsv", [4210, 812, 1250300], "`baseMean`."),
    ],
)
def test_abundance_cases(name, expected, description):
    results = read_case(name)
    np.testing.assert_allclose(results.abundance, expected)
    assert results.parse_report[-1].endswith(f"abundance from {description}")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        *((header, 1000) for header in ("log10CPM", "log10baseMean", "RPM (log10)", "log_10 mean counts", "lg10 TPM")),
        *((header, math.e**3) for header in ("ln(baseMean)", "lnCPM", "log1p(CPM)", "mean counts (ln)")),
        *((header, 8) for header in ("log2(baseMean)", "logcpm", "AveLogCPM", "Amean", "Average log2 expression")),
        ("mean CPM LN", 3),
    ],
)
def test_abundance_header_gives_the_base(header, expected):
    assert read_text(f"miRNA,logFC,{header}\nmiR-21,1,3").abundance.tolist() == pytest.approx([expected])


def test_large_aveexpr_is_linear():
    results = read_case("impossible_log_change.csv", change_column="none")
    assert results.abundance.tolist() == [140.2, 9100.3, 52000.8]
    assert "`AveExpr` (linear" in results.parse_report[0]


def test_unreadable_abundance_is_reported():
    results = read_text("miRNA,logFC,baseMean\nmiR-21,1,30\nmiR-9,1,40\nmiR-1,1,12k")
    assert "'12k' in `baseMean` could not be read" in results.parse_report[-1]
    assert "nused: `baseMean`" in read_text("miRNA,logFC,baseMean\nmiR-21,1,3k\nmiR-1,1,12k").parse_report[-1]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("4,210;-2.12\nmiR-1;812;1.7", [4210, 812]),
        ("4,210;-2,12\nmiR-1;812;1,7", [4.21, 812]),
        ("4.210;-2,12\nmiR-1;812;1,7", [4210, 812]),
        ("4.210;-2.12\nmiR-1;812;1.7", [4.21, 812]),
        ("4,210;-2\nmiR-1;1,250,300;1", [4210, 1250300]),
        ("4.210;-2\nmiR-1;1.250.300;1", [4210, 1250300]),
    ],
)
def test_decimal_mark_is_inferred_from_the_table(rows, expected):
    assert read_text(f"miRNA;baseMean;logFC\nmiR-21;{rows}").abundance.tolist() == expected


@pytest.mark.parametrize("header", ["baseMean", "Fold change"])
def test_ambiguous_comma_is_rejected(header):
    with pytest.raises(InputError, match=r"'4,210'.*4210 or 4\.210"):
        read_text(f"miRNA\t{header}\nmiR-21\t4,210\nmiR-1\t812")


def test_impossible_log_change_is_rejected():
    with pytest.raises(InputError, match=r"`logFC` of hsa-miR-503-5p is 2150\.7.*unlogged.*`change_scale='linear'`"):
        read_case("impossible_log_change.csv")


def test_extreme_but_real_log_changes_are_read():
    results = read_text("miRNA,log2FC\nmiR-21,-29.9\nmiR-1,Inf\nmiR-9,1.79769e+308")
    assert results.direction.tolist() == [-1, 1, 1]


def test_count_matrix_is_recognised():
    results = read_case("count_matrix.csv")
    assert results.sample_columns == ("T1", "T2", "T3", "N1", "N2", "N3")
    assert "is a matrix of samples, which needs groups" in results.parse_report[-1]
    assert read_case("count_matrix.csv", change_column="none").sample_columns == ()
    assert read_case("count_matrix.csv", p_column="none").sample_columns == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("miRNA,start,end,Tumour,Normal\nmiR-21,100,122,9000,3", ("Tumour", "Normal")),
        ("miRNA,CPM_a,CPM_b\nmiR-21,0.01,0.5", ("CPM_a", "CPM_b")),
        ("miRNA,liver,lung,skin\nmiR-21,22.5,Undetermined,30\nmiR-1,25,31,33", ("liver", "lung", "skin")),
        ("sample,miR-21,miR-1\nS1,10,20\nS2,30,40", ("S1", "S2")),
        ("miRNA,rank,year,PMID,score\nmiR-21,1,2020,31000000,7.5", ()),
        ("miRNA,chr,start,end,length\nmiR-21,17,59841266,59841337,72", ()),
        ("miRNA,AUC,sensitivity,specificity\nmiR-21,0.9,80,75", ()),
        ("miRNA,Regulation,T1,N1\nmiR-21,up,90,10", ()),
        ("miRNA,logFC,T1,N1\nmiR-21,3,90,10", ()),
    ],
)
def test_sample_columns(text, expected):
    assert read_text(text).sample_columns == expected


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("unrecognised_adjusted_p.csv", "Valor p ajustado", [0.004, 0.21]),
        ("unrecognised_p.csv", "Significance", [0.001, 0.41]),
    ],
)
def test_unrecognised_p_cases(name, header, expected):
    with pytest.raises(InputError, match=f"`{header}` looks like.*`p_column="):
        read_case(name)
    np.testing.assert_allclose(read_case(name, p_column=header).p_value, expected)
    assert read_case(name, p_column="none").p_value is None


@pytest.mark.parametrize(
    "text",
    [
        "miRNA,logFC,显著性\nmiR-21,2,0.001\nmiR-1,1,0.41",
        "miRNA,logFC,P值,校正P值\nmiR-21,2,0.001,0.01\nmiR-1,1,0.03,0.41",
        "miRNA,logFC,pvalue,korrigiert\nmiR-21,2,0.01,0.2\nmiR-1,1,0.03,0.41",
        "miRNA,logFC a,p a,p a korrigiert\nmiR-21,2,0.01,0.2\nmiR-1,1,0.03,0.41",
        "miRNA,logFC,Signif.\nmiR-21,2,**\nmiR-1,1,ns",
        "miRNA,logFC,log-rank p\nmiR-21,2,0.3\nmiR-1,1,0.41",
        "miR-21\t1.5\t0.01\nmiR-1\t2\t0.2",
    ],
)
def test_possible_p_values_are_rejected(text):
    with pytest.raises(InputError, match=r"looks like (adjusted )?p-values.*`p_column="):
        read_text(text)


@pytest.mark.parametrize(
    "header",
    [
        "lfcSE",
        "pct.1",
        "AUC",
        "R2",
        "R²",
        "Pearson r",
        "Fraction detected",
        "Detection p",
        "2^-ΔCt Test",
        "SS(Group)",
        "Tumour",
    ],
)
@pytest.mark.parametrize("other", ["pvalue", "B"])
def test_other_fractions_are_not_p_values(header, other):
    results = read_text(f"miRNA,logFC,{other},{header}\nmiR-21,2,0.001,0.02\nmiR-1,1,0.03,0.9")
    assert results.resolved_options.p_column == ("pvalue" if other == "pvalue" else None)


def test_unused_statistics_are_reported_and_companions_are_not():
    results = read_text("miRNA,rank,logFC,lfcSE,t,B,pvalue,FDR,Mittelwert\nmiR-21,1,2,0.3,6,2,0.001,0.01,800")
    assert results.parse_report[1:] == ("Unused: `Mittelwert`.",)


def test_many_blocks_with_different_headers_are_rejected():
    header = ",".join(f"miRNA,FC c{index}" for index in range(300))
    with pytest.raises(InputError, match=r"300 blocks.*`mirna_column`"):
        read_text(header + "\n" + ",".join(f"miR-{index + 1},2.5" for index in range(300)))
