import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior import InputError
from mirprior.base import limits
from mirprior.tables.io.files import Upload
from mirprior.tables.results import read_results

ROWS = [
    ["miRNA", "disease", "type", "PMID", "description"],
    [
        "hsa-mir-21",
        "Carcinoma, Hepatocellular",
        "tissue_expression_up",
        "20000001",
        "Raised in tumours, and also in the serum of patients",
    ],
    [
        "hsa-mir-155",
        "Sjögren's syndrome",
        "circulation_biomarker_diagnosis-down",
        "20000002",
        "Lower in the plasma of café workers with the disease",
    ],
    [
        "hsa-mir-16",
        "lung cancer",
        "genetics_knock down_promote",
        "20000003",
        "Knocking it down makes the tumours of mice grow",
    ],
]
EXPECTED = [
    ["hsa-mir-21", "Carcinoma, Hepatocellular", "tissue", 20000001, "up", ROWS[1][4]],
    ["hsa-mir-155", "Sjogren's Syndrome", "circulation", 20000002, "down", ROWS[2][4]],
    ["hsa-mir-16", "Lung Neoplasms", "genetics", 20000003, "", ROWS[3][4]],
]


def format_text(rows=ROWS, separator="\t", end="\n"):
    return "".join(separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + end for row in rows)


def build_workbook(*sheets):
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    workbook.save(stream)
    return stream.getvalue()


def build_archive(*members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for member in members:
            archive.writestr(member, "miR-21")
    return stream.getvalue()


VARIANTS = {
    "tabs": format_text().encode(),
    "commas": format_text(separator=",").encode(),
    "semicolons": format_text(separator=";").encode(),
    "bom": format_text().encode("utf-8-sig"),
    "utf-16": format_text().encode("utf-16"),
    "cp1252": format_text().encode("cp1252"),
    "crlf and empty rows": format_text(end="\r\n\r\n").encode(),
    "title": ("My findings, 2024\n\n" + format_text(separator=",")).encode(),
    "upper-case header": format_text([[header.upper() for header in ROWS[0]], *ROWS[1:]]).encode(),
    "gzip": gzip.compress(format_text().encode()),
    "no header": format_text(ROWS[1:]).encode(),
    "other order": format_text([row[::-1] for row in ROWS]).encode(),
    "hmdd 3": format_text(
        [
            ["category", "mir", "disease", "pmid", "description"],
            *([c, a, b, d, e] for a, b, c, d, e in ROWS[1:]),
        ]
    ).encode(),
    "xlsx": build_workbook(ROWS),
    "xlsx after a cover sheet": build_workbook([["Read me"]], [["A title"], [], *ROWS]),
}


def load_content(tmp_path, content):
    (tmp_path / "table").write_bytes(content)
    return mirprior.load(tmp_path / "table")


def get_evidence(data):
    return data.evidence[["mirna", "disease", "type", "pmid", "direction", "sentence"]].to_numpy().tolist()


@pytest.mark.parametrize("variant", VARIANTS)
def test_format_variants_give_the_same_evidence(tmp_path, variant):
    assert get_evidence(load_content(tmp_path, VARIANTS[variant])) == EXPECTED


def test_unbalanced_quote_in_a_sentence_drops_no_row(tmp_path):
    rows = [ROWS[0], [*ROWS[1][:4], '"Oncomirs" are raised'], [*ROWS[2][:4], '"unclosed'], ROWS[3]]
    assert [row[5] for row in get_evidence(load_content(tmp_path, format_text(rows).encode()))] == [
        row[4] for row in rows[1:]
    ]


def test_unknown_type_code_is_reported_and_its_row_kept(tmp_path):
    data = load_content(tmp_path, format_text([*ROWS, ["hsa-mir-1", "asthma", "hunch", "", ""]]).encode())
    assert get_evidence(data)[-1][:3] == ["hsa-mir-1", "Asthma", "other"]
    assert "'hunch'" in data.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"<!DOCTYPE html><html><body>404</body></html>", "web page"),
        (build_workbook(ROWS)[:900], "truncated"),
        (build_archive("[Content_Types].xml", "word/document.xml"), "a Word document, not a table"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "a Word document, not a table"),
        (build_archive("results.csv"), "zip archive"),
        (gzip.compress(format_text().encode())[:-12], "truncated"),
        (bytes(range(256)) * 4, "neither text nor a workbook"),
        (b"a,b\n1,2\n", "no miRNAs"),
        (b"miRNA,disease\n", "no miRNAs"),
        (b"miRNA,score\nmiR-21,3\n", "no column of diseases"),
        (b'miRNA,disease\nmiR-21,"asthma\nmiR-1,gout\n', "stray quote"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_error_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load_content(tmp_path, content)


@pytest.mark.parametrize(
    "limit", ["FILE_BYTES", "UNPACKED_BYTES", "ROWS", "LINE_BYTES", "COLUMNS", "CELLS", "MIRNAS", "DISEASES", "PAIRS"]
)
def test_each_limit_is_enforced(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 2)
    with pytest.raises(InputError, match="limit of 2"):
        load_content(tmp_path, gzip.compress(format_text().encode() + limit.encode()))


def test_distant_cell_is_rejected_before_the_sheet_is_loaded(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "miRNA", "x"
    workbook.save(tmp_path / "sparse.xlsx")
    with pytest.raises(InputError, match="cells"):
        mirprior.load(tmp_path / "sparse.xlsx")


NAMES = ["banana", "hsa-miR-21-5p", "microRNA 155", "let-7a"]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(NAMES),
        "miRNA\n" + "\n".join(NAMES),
        ", ".join(NAMES),
        "x\n" + ",".join(NAMES),
        "{}, {}\n{};{}\n".format(*NAMES),
    ],
)
def test_plain_list_is_parsed(content):
    assert read_results(Upload("list", content.encode())).labels == NAMES


@pytest.mark.parametrize(
    "content",
    [
        '"","log2FoldChange","padj"\n"hsa-miR-21-5p",1.5,0.01\n"hsa-miR-21-5p",-2.25,NA\n',
        "logFC\tFDR\nhsa-miR-21-5p\t1.5\t0.01\nhsa-miR-21-5p\t-2.25\tNA\n",
        '"logFC" "adj.P.Val"\n"hsa-miR-21-5p" 1.5 0.01\n"hsa-miR-21-5p" -2.25 NA\n',
        ";log2FoldChange;padj\nhsa-miR-21-5p;1,5;1,0E-02\nhsa-miR-21-5p;-2,25;NA\n",
    ],
)
def test_results_table_is_parsed(content):
    results = read_results(Upload("table", content.encode()))
    assert results.labels == ["hsa-miR-21-5p"] * 2
    assert results.log2_fold_change.tolist() == [1.5, -2.25]
    assert str(results.p_value.tolist()) == "[0.01, nan]"


@given(
    st.lists(
        st.sampled_from(["miR-21", "miRNA", "disease", "asthma", ",", "\t", ";", "\n", '"', " ", "1", "#", "é"]),
        max_size=25,
    )
)
def test_any_text_is_parsed_or_raises_input_error(tmp_path, tokens):
    try:
        assert load_content(tmp_path, "".join(tokens).encode()).matrix.any()
    except InputError as error:
        assert "table" in str(error)


@pytest.mark.parametrize("header", ["", "miRNA\n", "My hits\nmiRNA\n", "gene ids\n"])
@pytest.mark.parametrize("mistyped", ["hsa-miR-21-5q", "hsa-miR-l26", "<b>miR-21</b>"])
def test_mistyped_first_name_is_not_the_header(header, mistyped):
    results = read_results(Upload("list", f"{header}{mistyped}\nmiR-126\n".encode()))
    assert results.labels == [mistyped, "miR-126"]


@pytest.mark.parametrize("note", ["p≤0.05", "\N{MINUS SIGN}2", "Log₂", "Sjögren", "µg", "ΔΔCt", "上调", "Å"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_misread(note, encoding):
    results = read_results(Upload("table", f"miRNA,note\nmiR-21,{note}\n".encode(encoding)))
    assert results.user_columns["note"].tolist() == [note]


@pytest.mark.filterwarnings("error")
def test_workbook_is_read_without_a_warning():
    assert read_results(Upload("workbook", build_workbook([["miR-21"]]))).labels == ["miR-21"]
