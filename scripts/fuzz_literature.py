"""Fuzz the record readers and the extractor. Anything but a result or an InputError is a bug.

pip install atheris
python scripts/fuzz_literature.py -max_total_time=120 -max_len=600 -timeout=5
"""

import io
import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["mirprior.literature"]):
    from mirprior.base.errors import InputError
    from mirprior.literature.extract import read_records
    from mirprior.literature.extraction.extractor import Extractor
    from mirprior.literature.pubmed.record import Record

# Bytes from 128 up map to these fragments, so that inputs quickly resemble abstracts and records.
FRAGMENTS = [
    "miR-", "let-7", "microRNA ", "21", "17", "92", "-5p", "mmu-", " and ", ", ", ". ", " (", ") ", "GC", "HCC",
    " gastric ", " lung ", " cancer ", " of the ", "non-", " was not associated ", " was increased in patients ",
    " normalised to ", " mice ", " rice ", "\u2011", "\u0130", "\u0663", "\u2028", "\nPMID- 2\nTI  - ", "\nAB  - ",
    " than in controls ", " but not in ", " without ", " patients with ", " targeting ", " adenomatous polyposis coli ",
    "<i>", "</i>", "&amp;", "<AuthorList>", "</AuthorList>", "</ArticleTitle><Abstract><AbstractText>",
    "</AbstractText></Abstract><ArticleTitle>",
]  # fmt: skip
XML_TEMPLATE = (
    "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{}</ArticleTitle>"
    "</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"
)
EXTRACTOR = Extractor.from_local_data()


def check_input(data: bytes) -> None:
    text = "".join(chr(byte) if byte < 128 else FRAGMENTS[byte % len(FRAGMENTS)] for byte in data)
    for content in (
        XML_TEMPLATE.format(text).encode(),
        f"PMID- 1\nTI  - {text}".encode(),
        b"PMID- " + data,
        b"\x1f\x8b" + data,
    ):
        with suppress(InputError):
            for record in read_records(io.BytesIO(content), "file"):
                pairs = EXTRACTOR.extract_pairs(record) if isinstance(record, Record) else []
                assert len({(pair.mirna, pair.disease_id) for pair in pairs}) == len(pairs)
                assert all(pair.sentence in f"{record.title}\n{record.abstract}" for pair in pairs)
                assert all(pair.mirna.startswith("hsa-") for pair in pairs)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_input)
    atheris.Fuzz()
