from pathlib import Path

import openpyxl
import pytest

from mirprior import InputError
from mirprior.tables.associations import read_associations
from mirprior.tables.codes import parse_direction
from mirprior.tables.columns.pmids import parse_pmids
from mirprior.tables.io.files import Upload, read_file

CASES = Path(__file__).parent / "cases"


def read_case(name):
    return read_associations(read_file(CASES / name))


def read_text(text):
    return read_associations(Upload("mine.csv", text.encode()))


@pytest.mark.parametrize(
    ("name", "diseases"),
    [
        ("assoc_no_header_disease_first.csv", ["Asthma", "Asthma", "Stroke", "Stroke"]),
        ("assoc_hash_ids.csv", ["asthma"] * 3),
        ("assoc_tcga_codes.csv", ["COAD", "COAD", "BRCA", "LIHC"]),
        ("assoc_omim_ids.csv", ["MIM114480", "MIM114480", "MIM104300"]),
    ],
)
def test_every_pair_is_read(name, diseases):
    rows, notes = read_case(name)
    assert (rows["disease"].tolist(), notes) == (diseases, ())
    assert rows["mirna"].str.startswith("hsa-").all()


def test_invalid_pmid_is_moved_to_reference():
    rows, notes = read_case("assoc_not_pmids.csv")
    assert list(map(parse_pmids, rows["pmid"])) == [[]] * 6 + [[25123456, 26123456]]
    assert rows["pmid"][:6].tolist() == [""] * 6
    assert rows["reference"][[0, 3, 6]].tolist() == ["2024", "PMC1234567", ""]
    assert "In 6 rows the PMID is not one" in notes[0]
    assert notes[0].code == "table.invalid_pmids"


@pytest.mark.parametrize(
    ("cell", "pmids"),
    [
        ("101", [101]),
        ("101;102", [101, 102]),
        ("PMID: 25123456", [25123456]),
        ("25123456.0", [25123456]),
        ("25,123,456", [25123456]),
        ("2.5123456E+07", [25123456]),
        ("https://pubmed.ncbi.nlm.nih.gov/25123456/", [25123456]),
        ("25123456; 10.1000/x", [25123456]),
        ("Cell, 12, 345, 2019", []),
        ("2.5E+07", []),
        ("2019.0", []),
        ("https://doi.org/10.1155/2019/8765432", []),
    ],
)
def test_pmids(cell, pmids):
    assert parse_pmids(cell) == pmids


def test_reference_columns_are_recognised():
    assert read_text("mirna,disease,DOI\nmiR-21,asthma,10.1/x").rows["reference"].tolist() == ["10.1/x"]
    assert read_text("mirna,disease,Reference\nmiR-21,asthma,25123456").rows["pmid"].tolist() == ["25123456"]
    assert read_text("mirna,disease,Reference\nmiR-21,asthma,12").rows["pmid"].tolist() == [""]


def test_direction_column_is_detected_by_content():
    assert list(map(parse_direction, read_case("assoc_status_column_direction.tsv").rows["direction"])) == [1, -1, 1]
    assert read_text("mirId,Cancer,Profile\nmiR-21,lung cancer,down").rows["direction"].tolist() == ["down"]


def test_non_human_row_is_dropped_and_counted():
    rows, notes = read_case("assoc_species_column_mouse_row.tsv")
    assert rows["mirna"].tolist() == ["hsa-miR-21-5p", "hsa-miR-155-5p"]
    assert "1 row" in notes[0]
    assert "Mus musculus" in notes[0]
    assert read_text("mirna,disease,model\nmiR-21,gout,human\nmiR-1,gout,rat").rows["mirna"].tolist() == ["miR-21"]
    with pytest.raises(InputError, match="no human row"):
        read_text("mirna,disease,organism\nmiR-21,gout,mouse")


def test_visible_sheets_are_read_and_hidden_sheets_are_reported(tmp_path):
    workbook = openpyxl.Workbook()
    for name, mirna in (("2023", "miR-21"), ("2024", "miR-155"), ("draft", "miR-1")):
        sheet = workbook.create_sheet(name)
        sheet.append(["miRNA", "disease"])
        sheet.append([mirna, "asthma"])
    workbook["draft"].sheet_state = "hidden"
    workbook.save(tmp_path / "book.xlsx")
    rows, notes = read_associations(read_file(tmp_path / "book.xlsx"))
    assert rows["mirna"].tolist() == ["miR-21", "miR-155"]
    assert "sheet draft, with miR-1" in notes[-1]


@pytest.mark.parametrize(
    ("path", "row_count"),
    [("hmdd-3.2/alldata.xlsx", 35_547), ("hmdd-2.0/alldata.xlsx", 10_381), ("mir2disease/AllEntries.txt", 2_902)],
)
def test_public_tables_lose_no_row(real, path, row_count):
    rows, notes = read_associations(read_file(real / path))
    assert len(rows) == row_count
    assert all("the disease is not recognised" in note for note in notes)


@pytest.mark.parametrize(
    ("header", "cell"),
    [("Direction", "no change"), ("Direction", "NS"), ("Result", "Not significant (n = 12)"), ("Status", "unchanged")],
)
def test_negative_result_is_dropped_and_counted(header, cell):
    rows, notes = read_text(f"miRNA,disease,{header}\nmiR-21,asthma,up\nmiR-802,asthma,{cell}")
    assert (rows["mirna"].tolist(), rows["direction"].tolist()) == (["miR-21"], ["up"])
    assert notes == (f"Left out 1 row of mine.csv with a negative result: {cell!r}.",)
    with pytest.raises(InputError, match="only negative results"):
        read_text(f"miRNA,disease,{header}\nmiR-802,asthma,{cell}")


def test_negative_text_in_an_unrelated_column_keeps_the_row():
    assert len(read_text("miRNA,disease,Survival\nmiR-21,asthma,not significant").rows) == 1


def test_unrecognised_diseases_are_counted_and_the_most_frequent_get_a_suggestion():
    labels = ["asthma", "", "lung cancr", "lung cancr", *(f"zzz {number}" for number in range(2000))]
    (note,) = read_text("miRNA,disease\n" + "".join(f"miR-21,{label}\n" for label in labels)).notes
    assert note.startswith("In 2,002 rows of mine.csv")
    assert "'lung cancr' (did you mean Lung Neoplasms?)" in note
    assert note.endswith("and 1,998 other labels.")


def test_second_table_uses_its_own_header():
    rows, _ = read_text("miRNA,disease\nmiR-21,asthma\n\ndisease,miRNA\ngout,miR-1")
    assert rows[["mirna", "disease"]].to_numpy().tolist() == [["miR-21", "asthma"], ["miR-1", "gout"]]
