import gzip
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior import InputError
from mirprior.base import limits
from mirprior.literature.extract import COLUMNS, read_findings, read_records
from mirprior.literature.pubmed import pubmed_xml
from mirprior.literature.pubmed.formats import is_literature
from mirprior.literature.pubmed.record import Record
from mirprior.tables.io.files import Upload

XML = """<?xml version="1.0"?><PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">11</PMID>
<DateRevised><Year>2026</Year></DateRevised><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2018 Dec-2019 Jan</MedlineDate></PubDate></JournalIssue></Journal>
<ArticleTitle><i>miR&#x2011;21</i> <b>promotes</b>
  glioma.</ArticleTitle>
<Abstract><AbstractText Label="AIM">To study TGF-β.</AbstractText>
<AbstractText>It <i>grew</i>.</AbstractText></Abstract>
<AuthorList><Author/></AuthorList>
<PublicationTypeList><PublicationType>Letter</PublicationType></PublicationTypeList></Article>
<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><PMID>12</PMID></CommentsCorrections>
</CommentsCorrectionsList><MeshHeadingList><MeshHeading><DescriptorName>Glioma</DescriptorName></MeshHeading>
</MeshHeadingList></MedlineCitation><PubmedData><ArticleIdList/></PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>13</PMID><Book><BookTitle>miR-1 in asthma</BookTitle>
<PubDate><Year>2020</Year></PubDate></Book></BookDocument></PubmedBookArticle></PubmedArticleSet>"""
MEDLINE = """PMID- 11
LR  - 20260101
DP  - 2018 Dec-2019 Jan
TI  - miR\u201121 promotes
      glioma.
AB  - AIM: To study TGF-β. It
      grew.
PT  - Letter
RIN - A journal. 2020. PMID: 12
MH  - *Glioma/genetics

PMID- 13
DP  - 2020
BTI - miR-1 in asthma
"""
RECORDS = [
    Record(
        11, 2018, "miR\u201121 promotes glioma.", "AIM: To study TGF-β. It grew.",
        ("Letter", "Retracted Publication"), ("Glioma",),
    ),
    Record(13, 2020, "miR-1 in asthma", "", ("Book",)),
]  # fmt: skip


def parse_content(content):
    return list(read_records(io.BytesIO(content), "file"))


@pytest.mark.parametrize(
    "content",
    [
        XML.encode(),
        XML.encode("utf-8-sig"),
        XML.encode("utf-16"),
        gzip.compress(XML.encode()),
        MEDLINE.encode(),
        gzip.compress(MEDLINE.encode()),
        ("\n" + MEDLINE).replace("\n", "\r\n").encode("utf-8-sig"),
        MEDLINE.encode("utf-16"),
    ],
)
def test_every_format_and_encoding_yields_the_same_records(content):
    assert is_literature(Upload("file", content))
    assert parse_content(content) == RECORDS


@pytest.mark.parametrize("content", [b"", b"PMID,miRNA\n1,miR-1", b"<html>PubMed</html>", b"\x1f\x8bx", b"PK\x03\x04"])
def test_other_files_are_not_literature(content):
    assert not is_literature(Upload("file", content))
    with pytest.raises(InputError):
        parse_content(content)


@pytest.mark.parametrize("chunk_size", [7, 50, 333])
def test_stripping_unused_elements_preserves_records_at_any_chunk_size(
    monkeypatch, article_factory, article_set_factory, chunk_size
):
    content = article_set_factory(*(article_factory(pmid, f"Title {pmid}") for pmid in range(1, 9)))
    expected = parse_content(content)
    monkeypatch.setattr(pubmed_xml, "_CHUNK_BYTES", chunk_size)
    assert parse_content(content) == expected
    monkeypatch.setattr(pubmed_xml, "_UNUSED_TAGS", ())
    assert parse_content(content) == expected


def test_unsafe_and_damaged_files_are_rejected(tmp_path, monkeypatch, article_factory, article_set_factory):
    (tmp_path / "private").write_text("private words")
    nested_entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))

    def build_document(declarations):
        body = article_factory(1, "NAME").replace("NAME", "&e9;")
        return f"<!DOCTYPE PubmedArticleSet [{declarations}]><PubmedArticleSet>{body}</PubmedArticleSet>".encode()

    document = article_set_factory(article_factory(1, "TITLE"), article_factory(2, "A title"))
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 200_000)
    for content, pattern in [
        (build_document('<!ENTITY e0 "ha">' + nested_entities), "entities|unsafe"),
        (build_document(f'<!ENTITY e9 SYSTEM "{(tmp_path / "private").as_uri()}">'), "entities"),
        (document.replace(b"TITLE", b"<i>" * 5000 + b"</i>" * 5000), "unsafe"),
        (document.replace(b"TITLE", b"<i/>" * 100_000), "bytes in one record"),
        (document.replace(b"TITLE", b"a" * 60_000), "characters"),
        (document.replace(b">1</PMID>", b">one</PMID>"), "PMID"),
        (document.replace(b"</PubmedData>", b"", 1), "damaged"),
        (document[:-30], "truncated"),
        (gzip.compress(document)[:-20], "gzip"),
        (gzip.compress(b"PMID- 1\n" + b" " * 1_000_000), "bytes in one record"),
        (MEDLINE.encode() + b"\nPMID- 1", "truncated"),
    ]:
        with pytest.raises(InputError, match=pattern) as error_info:
            parse_content(content)
        assert "private words" not in str(error_info.value)


@given(st.sampled_from([XML, MEDLINE]), st.integers(0, len(XML)), st.integers(0, 40), st.binary(max_size=8))
def test_any_corruption_yields_records_or_an_input_error(text, offset, length, inserted):
    content = text.encode()
    with suppress(InputError):
        records = parse_content(content[:offset] + inserted + content[offset + length :])
        assert all(record.pmid > 0 and "\n" not in record.title for record in records)


@pytest.fixture
def search_path(tmp_path, article_factory, article_set_factory):
    path = tmp_path / "search.xml"
    content = article_set_factory(
        article_factory(1, "miR-21-5p promotes glioma.", "We also measured miR-155."),
        article_factory(2, "miR-10b promotes glioma.", publication_type="Retracted Publication"),
        article_factory(3, "miR-1 in asthma."),
        article_factory(4, "miR-7 in asthma."),
        article_factory(4, "Nothing of note."),
        "<DeleteCitation><PMID>3</PMID><PMID>99</PMID></DeleteCitation>",
    )
    path.write_bytes(content)
    return path


def test_extract_returns_pairs_and_summary_notes(search_path, run):
    table = mirprior.extract(search_path)
    assert table[["pmid", "mirna", "level", "retracted", "year", "arm"]].to_numpy().tolist() == [
        [1, "hsa-mir-21", "finding", False, 2024, "5p"],
        [1, "hsa-mir-155", "mention", False, 2024, ""],
        [2, "hsa-mir-10b", "finding", True, 2024, ""],
    ]
    assert "3 records. 2 name" in table.attrs["notes"][0]
    assert "2 records were replaced or deleted" in table.attrs["notes"][1]
    summary, superseded = table.attrs["notes"][:2]
    assert (summary.code, summary.fields["finding_count"]) == ("literature.summary", 2)
    assert (superseded.code, superseded.fields) == ("literature.superseded_records", {"superseded_count": 2})
    assert run("extract", search_path, "--format", "tsv").stdout.splitlines()[0].split("\t") == list(COLUMNS)


def test_only_non_retracted_findings_are_added(search_path, article_set_factory):
    added = read_findings(Upload("search.xml", search_path.read_bytes()))
    assert added.rows[["mirna", "disease", "pmid"]].to_numpy().tolist() == [["hsa-mir-21-5p", "D005910", "1"]]
    assert "1 mentions; 1 of those papers are retracted" in added.notes[0]
    assert all(note.topic == "literature" for note in added.notes)
    with pytest.raises(InputError, match="no finding"):
        read_findings(Upload("empty.xml", article_set_factory()))


def test_missing_file_raises_and_empty_file_yields_all_columns(tmp_path, article_set_factory):
    with pytest.raises(InputError, match="Check the path"):
        mirprior.extract(tmp_path / "search.xml")
    (tmp_path / "search.xml").write_bytes(article_set_factory())
    assert tuple(mirprior.extract(tmp_path / "search.xml")) == COLUMNS


def test_real_files_yield_every_record(real):
    record_counts = {"update_2021.xml.gz": 410, "cited_by_mirbase.xml.gz": 574, "medline_format.txt": 20}
    for name, record_count in record_counts.items():
        assert len(parse_content((real / "pubmed" / name).read_bytes())) == record_count
