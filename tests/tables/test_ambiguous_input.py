"""Ambiguous tables and lists. Each is parsed correctly, raises an error, or has its unknown values reported."""

import math

import numpy as np
import pytest

from mirprior import InputError
from mirprior.names.mirna_syntax import parse_mirna
from mirprior.tables.codes import parse_heading_direction
from mirprior.tables.io.files import Upload
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.results import read_results


def read_text(text, **options):
    return read_results(Upload("mine", text.encode()), ReadOptions(**options))


def format_report(results):
    return " ".join(results.parse_report)


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("miRNA,Fold decrease\nmiR-21,4\nmiR-1,2", [-2, -1]),
        ("miRNA,Fold change (down)\nmiR-21,4\nmiR-1,2", [-2, -1]),
        ("miRNA,Fold increase\nmiR-21,0.25\nmiR-1,0.5", [-2, -1]),
        ("miRNA,FC\nHigher in tumour,\nmiR-21,4\nLower in tumour,\nmiR-1,2", [2, -1]),
        ("miRNA,FC\nDown,\nmiR-21,4\nControls,\nmiR-1,1.0001", [-2, 0]),
        ("miRNA,Fold change (lower in tumour)\nmiR-21,4\nmiR-1,2", [-2, -1]),
        ("miRNA,FC,Regulation\nmiR-21,4,raised\nmiR-1,2,repressed", [2, -1]),
        ("miR-21,4-fold up\nmiR-1,2-fold down", [2, -1]),
        ("miRNA,FC,Up/Down\nmiR-21,4,U\nmiR-1,2,D", [2, -1]),
        ("miRNA,FC\nmiR-21,4-fold up\nmiR-1,2-fold down", [2, -1]),
        ("miRNA,FC\nmiR-21,increased 4-fold\nmiR-1,0.5-fold decrease", [2, -1]),
        ("miRNA,FC\nUp in tumour,\nmiR-21,4\nUp in normal,\nmiR-1,0.5", [2, -1]),
    ],
)
def test_decrease_has_a_negative_change(text, changes):
    np.testing.assert_allclose(read_text(text).log2_fold_change, changes, atol=1e-3)


@pytest.mark.parametrize("text", ["Lower lobe", "miRNAs higher or lower in tumour", "not upregulated", "High dose"])
def test_headings_that_state_no_direction(text):
    assert parse_heading_direction(text) == 0


@pytest.mark.parametrize(
    ("text", "changes", "examples"),
    [
        ("miRNA,FC\nUp in tumour,\nmiR-21,4\nUp in normal,\nmiR-1,2", [2, math.nan], "'Up in normal'"),
        ("miRNA,FC,Direction\nmiR-21,4,up in A\nmiR-1,2,up in B", [math.nan, math.nan], "'up in A', 'up in B'"),
    ],
)
def test_direction_in_the_other_group_is_unknown(text, changes, examples):
    results = read_text(text)
    np.testing.assert_allclose(results.log2_fold_change, changes)
    assert results.direction[1] == 0
    assert f"left unknown, since {examples}" in format_report(results)


def test_decrease_column_above_and_below_one_is_ambiguous():
    with pytest.raises(InputError, match="may be a decrease or an increase"):
        read_text("miRNA,Fold decrease\nmiR-21,4\nmiR-1,0.5")


def test_unsigned_changes_are_reported_as_increases():
    assert "each is an increase" in format_report(read_text("miRNA,FC\nDepleted,\nmiR-21,4\nmiR-1,2"))
    assert "each is an increase" not in format_report(read_text("miRNA,FC\nmiR-21,4\nmiR-1,0.5"))


@pytest.mark.parametrize(
    "second_table",
    [
        "miRNA,p,log2FC\nmiR-1,0.9,-1",
        "qPCR\nmiRNA,Fold change,p\nmiR-1,0.5,0.9",
        "FC,fold change\nDownregulated\np,Name,FC,note\n0.9,miR-1,2,new",
    ],
)
def test_second_table_uses_its_own_header(second_table):
    results = read_text(f"miRNA,log2FC,p\nmiR-21,2,0.01\n\n{second_table}")
    rows = [results.labels.index(name) for name in ("miR-21", "miR-1")]
    assert results.log2_fold_change[rows].tolist() == [2, -1]
    assert results.p_value[rows].tolist() == [0.01, 0.9]
    assert results.user_columns["table"][rows].tolist() == ["table 1", "table 2"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("We found miRNAs 21, 155 and 210 to be raised, and miR 145 lowered in patients.", "21 155 210 145"),
        ("We measured miR-200a, b and c in serum.", "200a 200b 200c"),
        ("miRNAs 21 and 155 rose while miR-1 fell", "21 155 1"),
    ],
)
def test_shorthand_within_a_sentence_is_expanded(text, numbers):
    assert [parse_mirna(label).stem for label in read_text(text).labels] == [f"hsa-mir-{n}" for n in numbers.split()]


@pytest.mark.parametrize(
    ("text", "examples"), [("let-7a\n145\n21", "'145', '21'"), ("let-7a and 20 patients", "'20 patients'")]
)
def test_possible_shorthand_is_reported(text, examples):
    results = read_text(text)
    assert results.labels == ["let-7a"]
    assert f"No name was read in {examples}" in format_report(results)


def test_direction_that_several_names_may_share_is_unknown():
    results = read_text("miR-21 and miR-155 were upregulated, whereas miR-145 and miR-126 were downregulated.")
    assert results.direction.tolist() == [0, 0, 0, 0]
    assert "within sentences were left unknown" in format_report(results)
    assert read_text("miR-21 up, miR-1 down").direction.tolist() == [1, -1]


def test_heading_ends_the_previous_section():
    results = read_text("Downregulated\nSerum\nmiR-145\nU6\n\nUnchanged\nmiR-16\n\nControls\nmiR-191")
    assert results.labels == ["miR-145", "U6", "miR-16", "miR-191"]
    assert results.direction.tolist() == [-1, -1, 0, 0]


def test_fraction_among_signed_changes_requires_change_scale():
    text = "miRNA,Fold change\nmiR-21,2\nmiR-1,-4\nmiR-16,0.5"
    with pytest.raises(InputError, match=r"both -4 and 0\.5.*`change_scale` log2 or linear"):
        read_text(text)
    assert read_text(text, change_scale="linear").log2_fold_change.tolist() == [1, -2, -1]
    assert read_text(text.replace("Fold", "Linear fold")).log2_fold_change.tolist() == [1, -2, -1]
    assert read_text(text, change_scale="log2").log2_fold_change.tolist() == [2, -4, 0.5]
    with pytest.raises(InputError, match="no scale 'cubic'"):
        read_text(text, change_scale="cubic")


def test_change_scale_overrides_the_header():
    assert read_text("miRNA,logFC\nmiR-21,4", change_scale="linear").log2_fold_change.tolist() == [2]


@pytest.mark.parametrize(
    ("text", "is_adjusted"),
    [
        ("Mature ID,Fold Change,p-value,Fold Regulation\nmiR-1,0.25,0.3,-4\nU6,1,0.9,1\nPPC,1,0.9,1", False),
        (",Log2 fold change,Linear fold change,P-value,BY.p.value\nhsa-miR-1-3p-miRNA,-2,0.25,0.01,0.3", True),
        ("ID,p-value(T vs. N),stepup(p-value(T vs. N)),Fold-Change(T vs. N)\nmiR-1,0.01,0.3,-4", True),
        ("miRNA,logFC,P value by t-test\nmiR-1,-2,0.3", False),
    ],
)
def test_one_contrast_in_several_columns_is_not_ambiguous(text, is_adjusted):
    results = read_text(text)
    assert parse_mirna(results.labels[0]).stem == "hsa-mir-1"
    assert (results.log2_fold_change[0], results.p_value[0], results.p_is_adjusted) == (-2, 0.3, is_adjusted)


def test_percent_change_is_not_read_and_is_reported():
    text = "miRNA,% change,p\nmiR-21,150,0.01\nmiR-1,-60,0.01"
    assert "No fold change was found" in format_report(read_text(text))
    with pytest.raises(InputError, match="in per cent"):
        read_text(text, change_column="% change")
