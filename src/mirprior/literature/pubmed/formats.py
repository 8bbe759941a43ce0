"""Detection of PubMed formats by content. Every user-supplied data file is checked, so this imports no parser."""

import codecs
import gzip
import io
import re
import zlib
from typing import IO, Literal, cast

from mirprior.tables.io.files import Upload

GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
HEAD_BYTES = 4096
_XML_START = re.compile(r"\s*<(?=.*(?<![\w/])Pubmed(?:Book)?Article)", re.DOTALL)
_MEDLINE_START = re.compile(r"\s*PMID- ")


def is_literature(upload: Upload) -> bool:
    try:
        return detect_format(decompress(io.BytesIO(upload.content)).peek(HEAD_BYTES)) is not None
    except GZIP_ERRORS:
        return False


def decompress(stream: IO[bytes]) -> io.BufferedReader:
    """Return a buffered reader of `stream`, decompressed if it is gzipped."""
    buffered: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, stream))
    if buffered.peek(2).startswith(b"\x1f\x8b"):
        return io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=buffered)))
    return buffered


def detect_encoding(head: bytes) -> str:
    """PubMed writes UTF-8, which a redirection in Windows PowerShell converts to UTF-16."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def detect_format(head: bytes) -> Literal["xml", "medline"] | None:
    text = head[:HEAD_BYTES].decode(detect_encoding(head), errors="replace")
    if _XML_START.match(text):
        return "xml"
    return "medline" if _MEDLINE_START.match(text) else None
