import pandas as pd
import pytest

from mirprior.base.errors import FormatError
from mirprior.sources.associations import hmdd_3
from mirprior.sources.strict import read_matrix, read_table


def test_table_keeps_every_row_as_stripped_text(tmp_path):
    (tmp_path / "table.txt").write_bytes(b"name\tpmid\r\ncaf\xe9 \t007\r\nNA\t\r\n")
    table = read_table(tmp_path / "table.txt", ["name", "pmid"], "\t", "latin-1")
    assert table.to_numpy().tolist() == [["café", "007"], ["NA", ""]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("other_header.csv", b"name,year\na,1\n"),
        ("other_order.csv", b"pmid,name\n1,a\n"),
        ("extra_column.csv", b"name,pmid,year\na,1,2\n"),
        ("other_separator.csv", b"name\tpmid\na\t1\n"),
        ("other_encoding.csv", b"name,pmid\ncaf\xe9,1\n"),
        ("short_row.csv", b"name,pmid\na,1\nb\n"),
        ("long_row.csv", b"name,pmid\na,1,2\n"),
        ("open_quote.csv", b'name,pmid\na,"1\n'),
        ("no_rows.csv", b"name,pmid\n"),
        ("empty.csv", b""),
        ("text.xlsx", b"name,pmid\na,1\n"),
        ("truncated.xlsx", b"PK\x03\x04"),
    ],
)
def test_undeclared_format_is_rejected(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=name):
        read_table(tmp_path / name, ["name", "pmid"])


def test_declared_columns_are_required_when_extra_columns_are_allowed(tmp_path):
    (tmp_path / "table.csv").write_text("year,name\n2,a\n")
    assert read_table(tmp_path / "table.csv", ["name"], has_extra_columns=True).to_dict("list") == {"name": ["a"]}
    with pytest.raises(FormatError, match="pmid"):
        read_table(tmp_path / "table.csv", ["name", "pmid"], has_extra_columns=True)


def test_matrix_with_a_text_cell_is_rejected(tmp_path):
    (tmp_path / "matrix.csv").write_text(",a\nx,high\n")
    with pytest.raises(FormatError, match="high"):
        read_matrix(tmp_path / "matrix.csv")


@pytest.fixture
def hmdd_annotations(tmp_path):
    """The rows of causal_info.csv that match the alldata.xlsx which this writes to `tmp_path`."""
    keys = pd.DataFrame({"category": "other", "mir": ["hsa-mir-1", "hsa-mir-2"], "disease": "Gout"})
    keys.assign(pmid=101, description="Text.").to_excel(tmp_path / "alldata.xlsx", index=False)
    return keys.assign(mesh_name="Gout", pmid=101, causality=["yes", "no"])


def test_hmdd_causality_is_joined_to_its_row(tmp_path, hmdd_annotations):
    hmdd_annotations.to_csv(tmp_path / "causal_info.csv", index=False)
    rows = hmdd_3.SOURCE.reader(tmp_path)[["mirna", "pmid", "causal"]]
    assert rows.to_numpy().tolist() == [["hsa-mir-1", "101", "yes"], ["hsa-mir-2", "101", "no"]]


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda table: table[1:],
        lambda table: table[::-1],
        lambda table: table.assign(category="genetics"),
        lambda table: table.assign(disease="Asthma"),
        lambda table: table.assign(pmid=[101, 102]),
    ],
    ids=["missing_row", "order", "category", "disease", "pmid"],
)
def test_hmdd_key_mismatch_is_rejected(tmp_path, hmdd_annotations, corrupt):
    corrupt(hmdd_annotations).to_csv(tmp_path / "causal_info.csv", index=False)
    with pytest.raises(FormatError, match="same keys"):
        hmdd_3.SOURCE.reader(tmp_path)
