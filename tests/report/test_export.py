import csv
import json
import re

import openpyxl
import pandas as pd
import pytest

import mirprior
from mirprior.report.export import FORMATS
from mirprior.report.plots import list_plots

TABLE_TEXT = "miRNA,logFC,FDR,=note,$x^$\nmiR-21,-1.5,0.01,=1+1,007\nmiR-10b,2,1e-400,<b>x</b>,@SUM(A1)\n$\\frac$,1,0.001,http://x.example,-\n"


@pytest.fixture
def triage_result(findings, tmp_path):
    (tmp_path / "$input^$.csv").write_text(TABLE_TEXT)
    return mirprior.fit(findings).triage(tmp_path / "$input^$.csv", "lung cancer")


def export_file(table, path):
    mirprior.export(table, path)
    return path


def test_workbook_writes_no_text_as_a_formula_or_link(triage_result, tmp_path):
    workbook = openpyxl.load_workbook(export_file(triage_result, tmp_path / "out.xlsx"))
    sheet = workbook["Results"]
    assert [cell.value for cell in sheet[2][:5]] == ["miR-21", -1.5, 0.01, "=1+1", "007"]
    assert not [cell for row in sheet for cell in row if cell.data_type == "f"]
    assert {sheet.cell(1, cell.column).value for row in sheet for cell in row if cell.hyperlink} == {"pubmed_search"}
    assert dict(workbook["Provenance"].values)["model"] == "default"


def test_workbook_links_to_pubmed(findings, tmp_path):
    sheet = openpyxl.load_workbook(
        export_file(mirprior.fit(findings).explain("miR-21", "lung cancer"), tmp_path / "out.xlsx")
    ).active
    assert "https://pubmed.ncbi.nlm.nih.gov/101/" in {
        cell.hyperlink.target for row in sheet for cell in row if cell.hyperlink
    }


def test_formulas_are_escaped_in_csv_and_unchanged_in_json(triage_result, tmp_path):
    rows = list(csv.reader(export_file(triage_result, tmp_path / "out.csv").read_text().splitlines()))
    assert [row[1:5:2] for row in rows[:2]] == [["logFC", "'=note"], ["-1.5", "'=1+1"]]
    assert [row[4] for row in rows[2:]] == ["'@SUM(A1)", "-"]
    records = json.loads(export_file(triage_result, tmp_path / "out.json").read_text())
    assert (records[0]["=note"], records[2]["probability"]) == ("=1+1", None)


def test_html_report_is_self_contained_and_escaped(triage_result, tmp_path):
    page = export_file(triage_result, tmp_path / "out.html").read_text()
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>x" not in page and "<script" not in page
    assert {source[:18] for source in re.findall(r'(?:src|href)="([^"]*)"', page)} == {
        "data:image/svg+xml",
        "https://pubmed.ncb",
    }
    assert "prioritised with mirprior" in page


@pytest.fixture
def results(triage_result, findings):
    prediction = mirprior.fit(findings)
    return [
        triage_result,
        prediction.rank("lung cancer", include_known=True),
        prediction.profile("miR-1"),
        prediction.explain("miR-155", "NSCLC"),
        mirprior.enrich(["miR-21"], data=findings),
        mirprior.evaluate(findings, "ridge", folds=2).table,
    ]


def test_every_plot_is_drawn(results, tmp_path):
    assert {name for table in results for name in list_plots(table)} == {
        "volcano", "candidates", "grid", "enrichment", "reasons", "roc", "precision-recall", "intervals",
    }  # fmt: skip
    for table in results:
        for name in list_plots(table):
            mirprior.export(table, tmp_path / "plot.png", plot=name)
            assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_input_is_never_overwritten_and_failed_export_writes_nothing(triage_result, tmp_path):
    with pytest.raises(mirprior.InputError, match="is an input"):
        mirprior.export(triage_result, tmp_path / "$input^$.csv")
    with pytest.raises(mirprior.InputError, match="volcano"):
        mirprior.export(triage_result, tmp_path / "out.svg", plot="pie")
    assert [path.read_text() for path in tmp_path.iterdir()] == [TABLE_TEXT]


def test_volcano_labels_survive_sorting_and_slicing(triage_result):
    for table in (
        triage_result,
        triage_result.sort_values("logFC", ascending=False, ignore_index=True),
        triage_result[:1],
    ):
        labels = {text.get_text(): text.xy[0] for text in mirprior.plot(table, "volcano").axes[0].texts}
        assert labels["mir-21"] == -1.5


@pytest.mark.parametrize("suffix", ["html", "xlsx", "csv", "json", "tex", "table"])
def test_any_subset_of_rows_and_columns_can_be_exported(triage_result, findings, tmp_path, suffix):
    prediction = mirprior.fit(findings)
    ranking, explanation = prediction.rank("lung cancer"), prediction.explain("miR-155", "NSCLC")
    subsets = [
        ranking[["mirna", "probability"]],
        ranking[["sequence", "mirna"]],
        ranking[:0],
        triage_result[["miRNA", "status"]],
        explanation[["pmid", "sentence"]],
    ]
    for table in subsets:
        assert export_file(table, tmp_path / f"out.{suffix}").stat().st_size
    if suffix not in ("xlsx", "tex"):
        assert "my remark" in export_file(ranking.assign(custom="my remark"), tmp_path / f"out.{suffix}").read_text()


def test_workbook_keeps_identifiers_as_text_and_numbers_as_numbers(tmp_path):
    cells = {
        "1E5": "1E5",
        "12345678.10": "12345678.10",
        "007": "007",
        "1e-400": "1e-400",
        "2.4e-302": 2.4e-302,
        "2.50": 2.5,
        "\N{MINUS SIGN}2": -2,
        "1.0E-02": 0.01,
        "1,234": "1,234",
    }
    table = pd.DataFrame({"text": list(cells), "commas": "1,5", "float": 2.4e-302})
    columns = list(
        openpyxl.load_workbook(export_file(table, tmp_path / "out.xlsx")).active.iter_cols(min_row=2, values_only=True)
    )
    assert list(columns[0]) == list(cells.values())
    assert (columns[1][0], columns[2][0]) == (1.5, 2.4e-302)


def test_workbook_keeps_every_row_beyond_the_hyperlink_limit(tmp_path):
    rows = range(1, 23_001)
    table = pd.DataFrame({"pmid": rows, "accession": "MI0000077", "disease_id": "D008175"})
    loaded = pd.read_excel(export_file(table, tmp_path / "out.xlsx"), engine="openpyxl")
    pd.testing.assert_frame_equal(loaded, table, check_dtype=False)


def test_result_type_is_inferred_from_columns_after_a_merge(triage_result, findings, tmp_path):
    ranking = mirprior.fit(findings).rank("lung cancer")
    merged = ranking.merge(pd.DataFrame({"mirna": ["hsa-mir-1"], "custom": [1]}))
    assert [label.get_text() for label in mirprior.plot(merged).axes[0].get_yticklabels()] == ["hsa-mir-1"]
    assert "Lung Neoplasms" in export_file(merged, tmp_path / "out.html").read_text()
    merged = triage_result.merge(pd.DataFrame({"miRNA": ["miR-21"], "custom": [1]}))
    assert [text.get_text() for text in mirprior.plot(merged).axes[0].texts] == ["mir-21"]


def round_trip_attrs(table):
    """Return `table` with its `attrs` as `read_parquet` restores them: pandas stores them as JSON."""
    table = table.copy()
    table.attrs = json.loads(json.dumps(table.attrs))
    return table


@pytest.mark.parametrize(
    "transform", [pd.DataFrame.copy, round_trip_attrs, lambda table: table.merge(table[["miRNA"]])]
)
def test_custom_title_and_string_notes_are_exported_and_plotted(triage_result, tmp_path, transform):
    table = transform(triage_result)
    table.attrs["title"] = "Custom title"
    table.attrs["notes"] = notes = [*table.attrs.get("notes", []), "Custom note"]
    for suffix in (*FORMATS, "table"):
        assert export_file(table, tmp_path / f"out.{suffix}").stat().st_size
    page = (tmp_path / "out.html").read_text()
    assert "<h1>Custom title</h1>" in page and "<li>Custom note</li>" in page
    assert r"\caption{Custom title}" in (tmp_path / "out.tex").read_text()
    provenance = openpyxl.load_workbook(tmp_path / "out.xlsx")["Provenance"].values
    assert [value for name, value in provenance if name in ("result", "note")] == ["Custom title", *notes]
    assert mirprior.plot(table).get_suptitle().startswith("Custom title")


def test_every_result_type_has_the_same_report_after_its_attrs_are_serialised(results, tmp_path):
    volatile = r'src="[^"]*"|<dd>[(\[].*?</dd>'  # An SVG has random ids, and JSON turns a tuple into a list.
    for table in results:
        restored = round_trip_attrs(table)
        assert list_plots(restored) == list_plots(table)
        expected, actual = (export_file(item, tmp_path / "out.html").read_text() for item in (table, restored))
        assert re.sub(volatile, "", actual) == re.sub(volatile, "", expected)


@pytest.mark.parametrize("key", ["title", "notes", "provenance", "summary_columns"])
def test_deleted_metadata_key_is_restored_on_a_copy(triage_result, tmp_path, key):
    del triage_result.attrs[key]
    assert "miR-21" in export_file(triage_result, tmp_path / "out.html").read_text()
    assert key not in triage_result.attrs


def test_unknown_form_is_rejected(triage_result, tmp_path):
    with pytest.raises(mirprior.InputError, match="no format 'excel'"):
        mirprior.export(triage_result, tmp_path / "result.out", form="excel")
    assert not (tmp_path / "result.out").exists()


def test_aligned_text_has_a_heading_for_each_section(findings, tmp_path):
    explanation = mirprior.fit(findings).explain("miR-21", "lung cancer")
    text = export_file(explanation, tmp_path / "pair.table").read_text()
    assert re.findall(r"(?m)^[A-Z ]+$", text) == [name.upper() for name in explanation["section"].unique()]
