"""Synthetic records, and a loopback server that reproduces the recorded behaviour of E-utilities."""

import json
import re
import threading
import time
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

import pytest

from mirprior.literature.pubmed import eutils
from mirprior.literature.pubmed.search_terms import MIRNA_QUERY

PROLOGUE = (
    '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" '
    '"pubmed_250101.dtd">\n'
)


def format_article(pmid, title, abstract="", publication_type="Journal Article"):
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID>
<DateRevised><Year>2026</Year></DateRevised>
<Article><Journal><JournalIssue><PubDate><Year>2024</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>{escape(title)}</ArticleTitle><Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>
<AuthorList CompleteYN="Y"><Author><CollectiveName>A group</CollectiveName></Author></AuthorList>
<PublicationTypeList><PublicationType>{publication_type}</PublicationType></PublicationTypeList></Article>
<CommentsCorrectionsList><CommentsCorrections RefType="Cites"><PMID>7</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation>
<PubmedData><ReferenceList><Reference><Citation>miR-1 in asthma</Citation></Reference></ReferenceList></PubmedData>
</PubmedArticle>"""


def format_article_set(*articles):
    return f"{PROLOGUE}<PubmedArticleSet>{''.join(articles)}</PubmedArticleSet>".encode()


def compile_clause(clause):
    """Return a predicate on a record's words. As for a record that is not indexed yet, no MeSH heading matches."""
    expression = re.sub(r'"[^"]*"\[mh\]', "False", clause).replace(" AND ", " and ").replace(" OR ", " or ")
    expression = re.sub(r"([\w-]+)\[tiab\]", lambda term: f"{set(term[1].split('-'))} <= words", expression)
    return eval(f"lambda words: {expression}")


@pytest.fixture
def article_factory():
    return format_article


@pytest.fixture
def article_set_factory():
    return format_article_set


class PubMedServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.papers = {}
        self.entry_dates = {}
        self.words = {}
        self.retracted = set()
        self.omitted = set()
        self.requests = []
        self.faults = {"esearch": [], "efetch": []}
        """A queue per utility: `None` sends the normal response, and a function of `(handler, body)` replaces it."""
        self.released = threading.Event()

    def add_paper(self, pmid, days_ago, title="miR-21 promotes lung cancer.", **article_fields):
        self.papers[pmid] = format_article(pmid, title, **article_fields)
        self.entry_dates[pmid] = date.today() - timedelta(days=days_ago)
        self.words[pmid] = set(re.findall(r"\w+", f"{title} {article_fields.get('abstract', '')}".lower()))

    def get_fetched_pmids(self):
        return [int(pmid) for fields in self.requests if "id" in fields for pmid in fields["id"].split(",")]

    def handle_esearch(self, fields):
        first, last = (date.fromisoformat(fields[key].replace("/", "-")) for key in ("mindate", "maxdate"))
        candidates = self.retracted if "Retracted Publication" in fields["term"] else self.entry_dates
        if disease_clause := fields["term"].partition(f"({MIRNA_QUERY}) AND ")[2]:
            matches = compile_clause(disease_clause)
            candidates = [pmid for pmid in candidates if matches(self.words[pmid])]
        pmids = sorted((pmid for pmid in candidates if first <= self.entry_dates[pmid] <= last), reverse=True)
        id_list = [str(pmid) for pmid in pmids[: min(int(fields["retmax"]), 9_999)]]
        result = {"count": str(len(pmids)), "retmax": str(len(id_list)), "retstart": "0", "idlist": id_list}
        return json.dumps({"header": {"type": "esearch", "version": "0.3"}, "esearchresult": result}).encode()

    def handle_efetch(self, fields):
        pmids = [int(pmid) for pmid in fields["id"].split(",")]
        return format_article_set(
            *(self.papers[pmid] for pmid in pmids if pmid in self.papers and pmid not in self.omitted)
        )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        utility = self.path.removeprefix("/").removesuffix(".fcgi")
        self.server.requests.append(fields | {"time": time.monotonic()})
        body = getattr(self.server, f"handle_{utility}")(fields)
        faults = self.server.faults[utility]
        fault = faults.pop(0) if faults else None
        if fault:
            fault(self, body)
        else:
            self.send_body(body)

    def send_body(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def pubmed(monkeypatch, tmp_path):
    """The server, with an empty data directory, and no backoff or rate limit in the client."""
    server = PubMedServer()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("MIRPRIOR_PUBMED_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("MIRPRIOR_OFFLINE")
    monkeypatch.delenv("NCBI_API_KEY", raising=False)
    monkeypatch.setattr(eutils, "BACKOFF_SECONDS", (0.0, 0.0))
    monkeypatch.setattr(eutils, "INTERVAL_SECONDS", 0.0)
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
