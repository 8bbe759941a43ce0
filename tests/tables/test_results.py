"""The files in cases/ are synthetic, and most follow the format of a real tool's output."""

import math
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mirprior import InputError
from mirprior.base.errors import AmbiguityError, ParameterError
from mirprior.base.notes import Note, Option
from mirprior.names.mirna_syntax import guess_mirna, looks_like_mirna, parse_mirna
from mirprior.tables.columns.numbers import read_numbers
from mirprior.tables.io.files import Upload
from mirprior.tables.read_options import ReadOptions
from mirprior.tables.results import read_results

CASES = Path(__file__).parent / "cases"
NAN = math.nan


def read_case(name, **options):
    return read_results(CASES / name, ReadOptions(**options))


def read_text(text, **options):
    return read_results(Upload("your list", text.encode()), ReadOptions(**options))


def read_workbook(tmp_path, sheets, **options):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "book.xlsx")
    return read_results(tmp_path / "book.xlsx", ReadOptions(**options))


def assert_close(values, expected):
    if expected is None:
        assert values is None
    else:
        np.testing.assert_allclose(values, expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "changes", "p_values", "is_adjusted"),
    [
        ("utf8_minus_sign.csv", [1.5, -2, -1, 1], [0.001, 0.001, 0.01, 0.2], True),
        ("utf8_cell_mangled.csv", [1.5, -2, 0.1], [0.001, 0.001, 0.9], True),
        ("hash_na.csv", [1, 2, 2], None, False),
        ("hash_header.csv", [1, 2], [0.01, 0.9], True),
        ("unsigned_fold_change_with_direction.csv", [1.4854, -2, -1], [0.001, 0.001, 0.01], True),
        ("fold_change_holds_logs.csv", [-0.6, 0.8, 2.3], [0.01] * 3, True),
        ("clc_fdr_header.csv", [1.4854, -2, 0.1375], [0.001, 0.001, 0.9], True),
        ("partek_headers.csv", [1.4854, -2, 0.1375], [0.001, 0.001, 0.9], True),
        ("qiagen_fold_regulation.csv", [1.4854, -2, -1], [0.001, 0.001, 0.01], False),
        ("seurat_titles.csv", [-2, -1], [0.001, 1], True),
        ("less_than.csv", [1, 1], [0.05, 0.001], True),
        ("raw_p_value_only.tsv", [1.585, -2.322, -0.152, 0.1375], [0.001, 0.002, 0.7, 0.8], False),
        ("deseq2_without_header.txt", [1.5, -1.2, -0.1, 0.1], [0.0001, 0.003, 0.9, 0.9], True),
        ("significant_rows_only.csv", [2.1, 1.7, 1.4, 1.2], [0.001, 0.002, 0.01, 0.02], True),
        ("sheets.xlsx", [2, -2, -1], None, False),
        ("side_by_side.csv", [2, 1, -2, -1], None, False),
        ("r_trailing_tab.tsv", [2.31, 1.12, -0.95, 1.47], [4.1e-26, 0.0017, 0.013, 0.41], True),
        ("space_separated_affymetrix.txt", [1.5, 1.4, -1.1], [0.001, 0.001, 0.01], True),
    ],
)
def test_change_and_p_value_are_parsed(name, changes, p_values, is_adjusted):
    results = read_case(name)
    assert_close(results.log2_fold_change, changes)
    assert_close(results.p_value, p_values)
    assert results.p_is_adjusted == is_adjusted
    assert results.direction.tolist() == np.sign(changes).tolist()
    assert all(map(parse_mirna, results.labels))


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("sub_heading.csv", ["21", "424"]),
        ("r_write_csv_of_a_vector.csv", ["21", "155", "16"]),
        ("mirnas_as_columns.csv", ["21", "155", "16", "126", "145", "143", "223", "221"]),
        ("taqman_names.csv", ["21", "126", "21", "126", "21"]),
        ("affymetrix_hairpin_probes.tsv", ["21", "21", "155"]),
        ("sheets_hidden.xlsx", ["126", "486"]),
        ("sheets_readme.xlsx", ["126", "486"]),
    ],
)
def test_labels_are_parsed(name, numbers):
    assert [parse_mirna(label).hairpin for label in read_case(name).labels] == [
        f"hsa-mir-{number}" for number in numbers
    ]


def test_labels_that_need_mirbase_or_a_suggestion_are_kept():
    accessions = [parse_mirna(label).accession for label in read_case("gdc_region_row_names.tsv").labels]
    assert accessions == ["MIMAT0000062", "MIMAT0000076", "MIMAT0004494"]
    assert list(map(looks_like_mirna, read_case("mirgenedb_names.csv").labels)) == [True] * 4
    guesses = list(map(guess_mirna, read_case("names_with_suffixes.tsv").labels))
    assert guesses == ["hsa-miR-21", "hsa-miR-16", "hsa-miR-451", "hsa-miR-151a-5p"]


def test_error_identifies_probe_ids():
    with pytest.raises(InputError, match=r"look like probe ids.*column of names"):
        read_case("affymetrix_numeric_ids.csv")


def test_user_columns_are_unmodified():
    assert read_case("utf8_minus_sign.csv").user_columns["log2FC"][1] == "\N{MINUS SIGN}2"
    assert "Log₂ fold change" in read_case("utf8_cell_mangled.csv").user_columns
    assert read_case("hash_na.csv").user_columns["gene"].tolist() == ["#N/A", "MIR155", "#N/A"]
    assert list(read_case("hash_header.csv").user_columns) == ["#", "Name", "logFC", "FDR"]


@pytest.mark.parametrize(
    ("name", "column", "origins"),
    [
        ("sheets.xlsx", "sheet", ["Up", "Down", "Down"]),
        ("up_and_down_columns.csv", "block", ["Up", "Up", "Down", "Down"]),
        ("side_by_side.csv", "block", ["column 1", "column 1", "column 3", "column 3"]),
    ],
)
def test_stacked_rows_record_their_origin(name, column, origins):
    assert read_case(name).user_columns[column].tolist() == origins


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("partek_headers.csv", ["`Gene ID`", "`Fold change (T vs N)` (linear", "adjusted p-value from `FDR step up"]),
        ("raw_p_value_only.tsv", ["unadjusted p-value from `pval`"]),
        ("deseq2_without_header.txt", ["no header", "DESeq2"]),
        ("mirnas_as_columns.csv", ["transposed"]),
        ("sheets_hidden.xlsx", ["sheet Results", "hidden sheet old", "hsa-miR-21-5p"]),
        ("sheets_readme.xlsx", ["sheet Results", "3 rows on the sheet README"]),
        ("sub_heading.csv", ["Skipped 1 row of headings"]),
    ],
)
def test_parse_report_describes_columns_and_skipped_rows(name, phrases):
    report = " ".join(read_case(name).parse_report)
    assert [phrase for phrase in phrases if phrase not in report] == []


def test_parse_report_consists_of_notes_with_codes():
    report = read_text("# reference: miR-16\nmiRNA,score\nmiR-21,7\nmiR-1,9").parse_report
    assert [note.code for note in report] == ["table.summary", "table.skipped_rows", "table.remarks"]
    assert [Note.from_json(note.to_json()) for note in report] == list(report)


def test_remarks_keep_their_options():
    remarks = read_text("miRNA,score\nmiR-21,7\nmiR-1,9").parse_report[-1]
    assert remarks.parameters == {"change_column", "p_column"}
    assert remarks.render(Option.format_flag) == (
        "No fold change was found (see --change-column); no p-value was found (see --p-column); unused: `score`."
    )


def test_truncated_column_name_keeps_its_backticks():
    assert read_text(f"miRNA,logFC,FDR,{'w' * 70}\nmiR-21,1,0.1,7").parse_report[-1] == f"Unused: `{'w' * 60}`."


def test_stated_directions_are_parsed():
    assert read_case("direction_column_only.csv").direction.tolist() == [1, -1, -1]
    assert read_case("up_and_down_columns.csv").direction.tolist() == [1, 1, -1, -1]
    assert read_text("Regulation,miRNA\nUp,miR-21\n,miR-155\nDown,miR-1\n,miR-9").direction.tolist() == [1, 1, -1, -1]
    assert read_text("miRNA,strand,grade\nmiR-21,+,high\nmiR-1,-,low").direction.tolist() == [0, 0]


def test_sign_overrides_stated_direction_and_is_reported():
    results = read_text("miRNA,logFC,direction\nmiR-21,-2,up\nmiR-1,-1,down")
    assert results.direction.tolist() == [-1, -1]
    assert "in 1 row the change's sign overrode" in results.parse_report[-1].lower()


@pytest.mark.parametrize(
    "text",
    [
        "miRNA,FC\nUp-regulated,\nmiR-21,4\nDown-regulated,\nmiR-1,2\n* P < 0.05,",
        "Up miRNAs,FC\nmiR-21,4\nDown miRNAs,FC\nmiR-1,2",
        "Table 1\nUp-regulated,,,Down-regulated,\nmiRNA,FC,,miRNA,FC\nmiR-21,4,,miR-1,2",
        "rank,miRNA,log2FC A,rank,miRNA,FC B\n1,miR-21,2,1,miR-1,0.5",
        "miRNA,FC (abs),Regulation\nmiR-21,4,up\nmiR-1,2,down",
        "miRNA,abs_log2FC,log2FC_SE,log2FC\nmiR-21,2,0.3,2\nmiR-1,1,0.3,-1",
        "miRNA,ΔΔCt\nmiR-21,-2\nmiR-1,1",
        "miRNA,2^-ΔΔCt\nmiR-21,4\nmiR-1,0.5",
        "miRNA,log10(FC)\nmiR-21,0.60206\nmiR-1,-0.30103",
        "miRNA,Fold change\nmiR-21,4 ↑\nmiR-1,2 ↓*",
        "miRNA,logFC T vs P\nmiR-21,2\nmiR-1,-1",
        "baseMean,log2FoldChange,\nmiR-21,900,2\nmiR-1,80,-1",
        "| miRNA | log2FC |\n|---|---|\n| miR-21 | 2 |\n| miR-1 | -1 |",
        "# made by a, b and c\n# reference: miR-16\nid,logFC\nmiR-21,2\nmiR-1,-1",
        "miRNA,logFC,FDR\nmiR-21,2,0.9\nmiR-1,-1,0.9\nTotal,1,1.8",
        "Mice on a reduced diet\nmiRNA,FC\nmiR-21,4\nmiR-1,0.5",
        "measure,miR-21,miR-1\nlogFC,2,-1",
    ],
)
def test_equivalent_layouts_give_the_same_result(text):
    results = read_text(text)
    assert results.labels == ["miR-21", "miR-1"]
    assert_close(results.log2_fold_change, [2, -1])


@pytest.mark.parametrize(
    "header", ["p.adjust", "pvals_adj", "adj.p", "padj_a_vs_b", "p (Corr)", "q-value", "BH.p.value"]
)
def test_adjusted_p_value_headers_are_recognised(header):
    results = read_text(f"miRNA,logFC,P-value,{header}\nmiR-21,1,0.001,0.02")
    assert (results.p_value.tolist(), results.p_is_adjusted) == ([0.02], True)


@pytest.mark.parametrize("header", ["abs_log2FC", "log2FC_SE", "lfcSE", "|logFC|", "Hazard ratio"])
def test_derived_statistics_are_not_the_change(header):
    assert read_text(f"miRNA,{header}\nmiR-21,2").log2_fold_change is None


def test_journal_p_value_formats_are_parsed():
    cells = ["<0.05", "ns", "0.01*", ">0.05", "1.2 \N{MULTIPLICATION SIGN} 10⁻⁵", "**", "NA", "p = 0.2"]
    results = read_text("miRNA\tFDR\n" + "".join(f"miR-21\t{cell}\n" for cell in cells))
    assert_close(results.p_value, [0.05, 1, 0.01, 0.05, 1.2e-5, 0.01, NAN, 0.2])
    assert (results.p_value[:4] < 0.05).tolist() == [True, False, True, False]
    assert_close(read_text("miRNA,-log10(padj)\nmiR-21,3").p_value, [0.001])
    assert_close(read_text("miRNA,q-value(%)\nmiR-21,3").p_value, [0.03])


def test_error_quotes_the_non_numeric_cell():
    with pytest.raises(InputError, match=r"`FDR` of miR-1 is 'oops'.*`p_column`"):
        read_text("miRNA,FDR\nmiR-21,0.1\nmiR-9,0.2\nmiR-1,oops")


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["1,234", "2,5"], [1.234, 2.5]), (["1,234", "2.5"], [1234, 2.5]), (["1.234,5", "1.500"], [1234.5, 1500])],
)
def test_decimal_mark_is_inferred_from_the_column(cells, values):
    assert read_numbers(cells)[0].tolist() == values


@pytest.mark.parametrize(
    ("header", "expected"), [("baseMean", [3]), ("logCPM", [8]), ("Mean counts", [3]), ("AveExpr", [8]), ("Ct", None)]
)
def test_abundance_is_linear(header, expected):
    assert_close(read_text(f"miRNA,{header}\nmiR-21,3").abundance, expected)


def test_numbers_without_a_p_value_are_flagged():
    assert read_text("miR-21\t1.5\t31\nmiR-1\t2\t0.2").has_numbers_without_p
    assert read_text("miRNA,P_1,P_2\nmiR-21,500,800").has_numbers_without_p
    assert not read_text("miRNA,logFC\nmiR-21,2", p_column="none").has_numbers_without_p
    assert not read_case("r_write_csv_of_a_vector.csv").has_numbers_without_p


def test_two_contrasts_are_ambiguous():
    with pytest.raises(InputError, match=r"log2FC_drug_vs_ctrl.*log2FC_tumour_vs_normal.*`change_column`"):
        read_case("two_contrasts.csv")
    with pytest.raises(InputError, match=r"Tumour FC.*Serum FC"):
        read_text("miRNA,Tumour,,Serum,\n,FC,P,FC,P\nmiR-21,2,0.01,3,0.5")


@pytest.mark.parametrize(
    "options", [{"change_column": "LOG2FC_tumour_vs_normal"}, {"change_column": "4"}, {"p_column": "5"}]
)
def test_one_option_selects_the_contrast(options):
    results = read_case("two_contrasts.csv", **options)
    assert (results.log2_fold_change.tolist(), results.p_value.tolist()) == ([-2, -1], [0.001, 0.8])
    assert results.resolved_options == ReadOptions(None, "miRNA", "log2FC_tumour_vs_normal", "padj_tumour_vs_normal")


def test_p_value_is_matched_by_order_if_headers_are_identical():
    assert read_text("miRNA,logFC a,FDR,logFC b,FDR\nmiR-21,1,0.1,2,0.2", change_column="4").p_value.tolist() == [0.2]


def test_p_value_of_another_contrast_is_not_used():
    assert read_text("miRNA,logFC a,FDR a,logFC b\nmiR-21,1,0.1,2", change_column="logFC b").p_value is None


def test_options_override_detection():
    results = read_case("two_contrasts.csv", change_column="none", p_column="None")
    assert (results.log2_fold_change, results.p_value) == (None, None)
    assert read_case("sub_heading.csv", mirna_column="precursor").labels == [
        "hsa-mir-21 MIMAT0000076",
        "hsa-mir-424 MIMAT0001341",
    ]
    assert read_case("sheets_hidden.xlsx", sheet="old").labels == ["hsa-miR-21-5p"]
    assert read_case("sheets.xlsx", sheet="2").resolved_options.sheet == "Down"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sheets.xlsx", {"sheet": "Sideways"}, "`sheet` one of: Up, Down"),
        ("less_than.csv", {"sheet": "Up"}, "not a workbook"),
        ("less_than.csv", {"p_column": "9"}, "`p_column` a number from 1 to 3.*`FDR`"),
    ],
)
def test_invalid_option_error_lists_valid_values(name, options, message):
    with pytest.raises(InputError, match=message):
        read_case(name, **options)


def test_sheets_with_the_same_mirnas_are_ambiguous(tmp_path):
    sheets = {"Serum": [["miRNA", "logFC"], ["miR-21", 1]], "Tumour": [["miRNA", "logFC"], ["miR-21", 2]]}
    with pytest.raises(InputError, match=r"Serum, Tumour.*`sheet`"):
        read_workbook(tmp_path, sheets)
    assert read_workbook(tmp_path, sheets, sheet="all").log2_fold_change.tolist() == [1, 2]


@pytest.mark.parametrize(("sheet", "error_class"), [(None, AmbiguityError), ("Plasma", ParameterError)])
def test_sheet_error_names_the_sheet_parameter(tmp_path, sheet, error_class):
    rows = [["miRNA", "logFC"], ["miR-21", 1]]
    with pytest.raises(error_class) as error:
        read_workbook(tmp_path, {"Serum": rows, "Tumour": rows}, sheet=sheet)
    assert error.value.note.parameters == {"sheet"}


def test_results_are_preferred_to_their_counts(tmp_path):
    sheets = {"Counts": [["miRNA", "S1"], ["miR-21", 90]], "DE": [["miRNA", "logFC"], ["miR-21", 2]]}
    results = read_workbook(tmp_path, sheets)
    assert (results.resolved_options.sheet, results.sheets) == ("DE", ("Counts", "DE"))


@pytest.mark.parametrize(("sheet", "change"), [("Down", -2), ("Down syndrome", 2), ("knock-down", 2), ("Low dose", 2)])
def test_sheet_name_gives_the_sign_only_if_it_is_a_direction(tmp_path, sheet, change):
    assert read_workbook(tmp_path, {sheet: [["miRNA", "FC"], ["miR-21", 4]]}).log2_fold_change.tolist() == [change]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("miR-21, miR-155, miR-424 and miR-204.", "miR-21 miR-155 miR-424 miR-204"),
        ("miR-21, U6, miR-155", "miR-21 U6 miR-155"),
        ("miR-17, -18a, -19a, -20a, -92a", "miR-17 miR-18a miR-19a miR-20a miR-92a"),
        ("miR-BART7\nmiR-H1\nmiR-21", "miR-BART7 miR-H1 miR-21"),
        ("U6\nRNU48\nmiR-X\nmiR-21", "U6 RNU48 miR-X miR-21"),
        ("1. miR-21 (up)\n2. miR-155", "miR-21 miR-155"),
        ("• miR-21", "miR-21"),
        ("Upregulated: miR-21", "miR-21"),
        ("miR-200a, b and c", "miR-200a miR-200b miR-200c"),
        ('c("miR-21", "miR-155")', "miR-21 miR-155"),
        ('[1] "miR-21" "miR-155"\n[3] "miR-1"', "miR-21 miR-155 miR-1"),
        ("We measured both miR-21 and miR-1 in 20 patients", "miR-21 miR-1"),
        ("miR-21 miR-155 U6", "miR-21 miR-155 U6"),
        ("miR-21 (P = 0.01), miR-155 (fold change, 2.3)", "miR-21 miR-155"),
        ("We found that miR-21 and miR-221/222 were raised in the tumours.", "miR-21 miR-221/222"),
        ("miR-21, miR-155, miR-1\nU6, RNU48", "miR-21 miR-155 miR-1 U6 RNU48"),
    ],
)
def test_pasted_text(text, labels):
    assert read_text(text).labels == labels.split()


@pytest.mark.parametrize(
    "text",
    ["Up: miR-21, miR-155\nDown: miR-1", "Up\nmiR-21\nmiR-155\nDown\nmiR-1", "miR-21 up\nmiR-155 (↑)\nmiR-1 down"],
)
def test_directions_in_pasted_text(text):
    assert read_text(text).direction.tolist() == [1, 1, -1]


def test_iterable_of_names_is_not_parsed():
    assert read_results(iter(["miRNA", "miR-21, miR-1", "-18a"])).labels == ["miRNA", "miR-21, miR-1", "-18a"]


def test_dataframe_keeps_its_values_and_dtypes():
    frame = pd.DataFrame({"logFC": [0.1 + 0.2, -1], "padj": [1e-300, None], "n": [1, 2]}, index=["miR-21", "U6"])
    results = read_results(frame)
    pd.testing.assert_frame_equal(results.user_columns, frame.reset_index())
    assert results.log2_fold_change.tolist() == [0.1 + 0.2, -1]
    assert_close(results.p_value, [1e-300, NAN])
