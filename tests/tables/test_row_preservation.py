"""Wrapped lines, controls, numbered headers and legacy encodings lose no row and no text."""

import textwrap
from pathlib import Path

import pytest

from mirprior import InputError
from mirprior.tables.io.files import Upload
from mirprior.tables.results import read_results

CASES = Path(__file__).parent / "cases"


def read_text(text, encoding="utf-8"):
    return read_results(Upload("list", text.encode(encoding)))


def expand_names(suffixes):
    return [f"miR-{suffix}" for suffix in suffixes.split()]


def test_wrapped_sentence_at_every_width():
    text = (CASES / "wrapped_sentence.txt").read_text()
    expected = expand_names(
        "146b-5p 221-3p 222-3p 375 551b-3p 31-5p 21-5p 34a-5p 187-3p 181b-5p 99999 7-5p 204-5p 1179"
    )
    assert read_text(text).labels == expected
    for width in range(1, len(text) + 1):
        assert read_text(textwrap.fill(text, width, break_long_words=False)).labels == expected, width


def test_line_break_after_any_hyphen():
    expected = expand_names("21 155 146b 221 222 181b 7 204 139-5p 99999 31")
    assert read_results(CASES / "wrapped_at_hyphen.txt").labels == expected
    text = "hsa-miR-21-5p, hsa-let-7a-2-3p, U6, hsa-miR-1"
    for index in (index + 1 for index, character in enumerate(text) if character == "-"):
        assert read_text(f"{text[:index]}\n{text[index:]}").labels == text.split(", "), index


def test_shorthand_continues_on_the_next_line():
    assert read_text("miR-17, -18a,\n-19a, miR-200a, b and\nc").labels == expand_names("17 18a 19a 200a 200b 200c")


def test_trailing_hyphen_in_a_table_joins_no_rows():
    assert read_text("n,miRNA,subtype\n1,miR-21,ER-\n2,miR-1,HER2-").labels == ["miR-21", "miR-1"]


def test_controls_in_a_list():
    results = read_results(CASES / "controls_in_list.txt")
    assert results.labels == ["miR-21", "GAPDH", "miR-222", "miR-7", "spike-in", "miR-204", "novel miR-1"]
    assert results.direction.tolist() == [1, 1, 1, -1, -1, -1, -1]


@pytest.mark.parametrize("control", ["GAPDH", "Gapdh", "β-actin", "18S", "5S rRNA", "Spike in", "negative control"])
def test_control_keeps_the_heading(control):
    results = read_text(f"Down\nmiR-21\n{control}\nmiR-1")
    assert (results.labels, results.direction.tolist()) == (["miR-21", control, "miR-1"], [-1, -1, -1])


def test_control_with_no_value_keeps_a_sub_heading():
    assert read_text("miRNA,FC\nDown,\nmiR-21,4\nGAPDH,\nmiR-1,2").direction.tolist() == [-1, -1, -1]


def test_numbered_samples():
    results = read_results(CASES / "numbered_samples.tsv")
    assert results.labels == ["hsa_miR_21_5p", "hsa_miR_503_5p", "hsa_miR_675_3p"]
    assert results.sample_columns == ("1", "2", "3")
    assert read_text("Detector,0,6,24\nmiR-21,22.1,23.4,21.9").labels == ["miR-21"]
    assert read_text("U6,20,21,22\nmiR-21,22.1,23.4,21.9").labels == ["U6", "miR-21"]


@pytest.mark.parametrize("novel_count", [1, 400])
@pytest.mark.parametrize("seed_example", ["mmu-miR-466i-5p", "-"])
def test_mirdeep2_sections(novel_count, seed_example):
    lines = (CASES / "mirdeep2_result.csv").read_text().splitlines(keepends=True)
    text = "".join(line * novel_count if line.startswith("chr1_") else line for line in lines)
    results = read_text(text.replace("mmu-miR-466i-5p", seed_example))
    assert results.labels == ["hsa-miR-21-5p", "hsa-miR-503-5p", "hsa-mir-675"]
    assert results.user_columns["total read count"].tolist() == ["9800", "1500", "12"]
    assert results.sample_columns == ()


def test_gbk_case_is_rejected():
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_results(CASES / "gbk_notes.csv")


@pytest.mark.parametrize(
    ("note", "encoding"), [("上调", "gbk"), ("有意差あり", "cp932"), ("유의함", "euc-kr"), ("повышен", "cp1251")]
)
def test_other_legacy_encodings_are_rejected(note, encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(f"miRNA,note\nmiR-21,{note}\n", encoding)


@pytest.mark.parametrize("note", ["5 µM", "µg", "café", "élevé", "2 ± 1 h", "10\N{EN DASH}20", "Sjögren", "37 °C"])
@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_short_windows_1252_file(note, ending):
    assert read_text(f"miRNA,note\r\nmiR-21,{note}{ending}", "cp1252").user_columns["note"].tolist() == [note]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_encoding_is_detected_from_the_whole_file(encoding):
    text = "miRNA,note\n" + f"miR-21,{'x' * 500}\n" * 3000 + "miR-1,café\n"
    assert read_text(text, encoding).user_columns["note"].iloc[-1] == "café"


@pytest.mark.parametrize("label", ["-", "对照", "hsa-miRPlus-A1015"])
@pytest.mark.parametrize("header", ["", "Reporter"])
def test_first_record_is_not_the_header(header, label):
    assert read_text(f"{header},logFC,FDR\n{label},1.5,0.2\nmiR-21,2.5,0.01").labels == [label, "miR-21"]


def test_ragged_records_are_not_shorthand():
    assert read_text("miR-21\t5\nmiR-1\t7\t3\nmiR-9").labels == ["miR-21", "miR-1", "miR-9"]
