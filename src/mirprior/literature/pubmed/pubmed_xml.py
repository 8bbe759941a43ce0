"""A streaming parser of PubMed XML. No DTD is loaded and no entity is expanded."""

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from mirprior.base import limits
from mirprior.base.errors import FormatError
from mirprior.literature.pubmed.record import BOOK, RETRACTED, Deletion, Record, clean_text, parse_pmid, parse_year

_CHUNK_BYTES = 65_536
_ENTRY_TAGS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation")
_ROOT_TAGS = ("PubmedArticleSet", "PubmedBookArticleSet", *_ENTRY_TAGS)
_UNUSED_TAGS = (b"AuthorList", b"PubmedData")
"""Authors and references are most of a record's elements. Skipping them saves a sixth of the total run time."""

# Each path starts at the record's citation, since references and comments hold other PMIDs, titles and years.
_PMID = etree.XPath("string(PMID)", smart_strings=False)
_TITLE = etree.XPath("string(Article/ArticleTitle | ArticleTitle)", smart_strings=False)
_BOOK_TITLE = etree.XPath("string(Book/BookTitle)", smart_strings=False)
_DATE = etree.XPath("string(Article/Journal/JournalIssue/PubDate | Book/PubDate)", smart_strings=False)
_SECTIONS = etree.XPath("Article/Abstract/AbstractText | Abstract/AbstractText")
_PUBLICATION_TYPES = etree.XPath("Article/PublicationTypeList/PublicationType/text()", smart_strings=False)
_HEADINGS = etree.XPath("MeshHeadingList/MeshHeading/DescriptorName/text()", smart_strings=False)
_HAS_RETRACTION = etree.XPath("boolean(CommentsCorrectionsList/CommentsCorrections[@RefType='RetractionIn'])")


def read_xml(stream: IO[bytes], file_name: str) -> Iterator[Record | Deletion]:
    for entry in _iter_entries(stream, file_name):
        if entry.tag == "DeleteCitation":
            yield from (Deletion(parse_pmid(pmid.text or "", file_name)) for pmid in entry.iterchildren("PMID"))
        else:
            yield _parse_record(entry, file_name)


def _iter_entries(stream: IO[bytes], file_name: str) -> Iterator[Any]:
    # The parser's built-in limits stay enabled: it rejects elements nested more than 256 deep.
    parser = etree.XMLPullParser(tag=_ENTRY_TAGS, resolve_entities=False, no_network=True, remove_comments=True)
    bytes_since_entry = 0
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            bytes_since_entry += len(chunk)
            limits.check_size(bytes_since_entry, limits.MAX_RECORD_BYTES, "bytes in one record", file_name)
            parser.feed(_strip_unused_elements(chunk))
            for _, entry in parser.read_events():
                _check_document(entry, file_name)
                yield entry
                bytes_since_entry = 0
                entry.clear()
                while entry.getprevious() is not None and entry.getparent() is not None:
                    del entry.getparent()[0]
        _check_document(parser.close(), file_name)
    except etree.XMLSyntaxError as error:
        cause = error.msg[:150]
        raise FormatError(
            t"{file_name} is truncated, damaged or unsafe XML ({cause}). Save it from PubMed again."
        ) from error


def _strip_unused_elements(chunk: bytes) -> bytes:
    """Remove the unused elements that are complete within `chunk` and one record. The parser validates the rest."""
    for tag in _UNUSED_TAGS:
        segments = chunk.split(b"</" + tag + b">")
        for index, segment in enumerate(segments[:-1]):
            prefix, start_tag, content = segment.rpartition(b"<" + tag)
            is_complete = start_tag and b"<PubmedArticle" not in content
            segments[index] = prefix if is_complete else segment + b"</" + tag + b">"
        chunk = b"".join(segments)
    return chunk


def _check_document(element: Any, file_name: str) -> None:
    tree = element.getroottree()
    declarations = tree.docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise FormatError(t"{file_name} declares XML entities, which PubMed never does. Save it from PubMed again.")
    if tree.getroot().tag not in _ROOT_TAGS:
        raise FormatError(t"{file_name} is XML, but does not hold PubMed records. Save the search in PubMed format.")


def _parse_record(entry: Any, file_name: str) -> Record:
    citation = next(entry.iterchildren("MedlineCitation", "BookDocument"), entry)
    publication_types = _PUBLICATION_TYPES(citation)
    if entry.tag == "PubmedBookArticle":
        publication_types.append(BOOK)
    if RETRACTED not in publication_types and _HAS_RETRACTION(citation):
        publication_types.append(RETRACTED)
    return Record(
        pmid=parse_pmid(_PMID(citation), file_name),
        year=parse_year(_DATE(citation)),
        title=clean_text(_TITLE(citation) or _BOOK_TITLE(citation)),
        abstract=clean_text(" ".join(map(_format_section, _SECTIONS(citation)))),
        publication_types=tuple(publication_types),
        headings=tuple(_HEADINGS(citation)),
    )


def _format_section(section: Any) -> str:
    """Return the text of an abstract's `section`, prefixed with its label as in MEDLINE text."""
    text = "".join(section.itertext()) if len(section) else section.text or ""
    return f"{label}: {text}" if (label := section.get("Label")) else text
