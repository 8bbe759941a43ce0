"""A client of NCBI's E-utilities. It sends only the terms of `search_terms`, dates, PMIDs and the user's API key."""

import io
import json
import re
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from http import HTTPStatus
from itertools import chain
from typing import NamedTuple

import requests

from mirprior.base.environment import get_ncbi_api_key, get_pubmed_url
from mirprior.base.errors import InputError, UnavailableError
from mirprior.base.http import (
    RETRYABLE,
    Failure,
    RequestError,
    call_with_retries,
    check_status,
    iter_body,
    open_response,
)
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange
from mirprior.literature.pubmed.pubmed_xml import read_xml
from mirprior.literature.pubmed.record import Record
from mirprior.literature.pubmed.search_terms import MIRNA_QUERY, RETRACTION_QUERY

MAX_SEARCH_RESULTS = 9_999
"""ESearch truncates its list of PMIDs to this length."""
TIMEOUT_SECONDS = (10.0, 30.0)
"""The connect timeout and the read timeout."""
PROBE_TIMEOUT_SECONDS = 4.0
"""For the first request of an optional search, which delays a query."""
MAX_RESPONSE_SECONDS = 300.0
BACKOFF_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
INTERVAL_SECONDS = 0.4
INTERVAL_WITH_KEY_SECONDS = 0.125
"""NCBI allows 3 requests a second, or 10 with a key, and is known to reject requests at exactly that rate."""
_URL_HINT = "Check MIRPRIOR_PUBMED_URL and the proxy settings."
_RETRY_HINT = "Run `mirprior data update` again later."


class SearchResult(NamedTuple):
    query: str
    date_range: DateRange
    total: int
    pmids: list[int]
    """Shorter than `total` if that exceeds `MAX_SEARCH_RESULTS`."""


class PubMedClient:
    def __init__(self, session: requests.Session, is_optional: bool = False) -> None:
        """A client that `is_optional` retries twice, and not at all before PubMed has first responded."""
        self._session = session
        self._is_optional = is_optional
        self._api_key = get_ncbi_api_key()
        self._next_request_at = 0.0
        self._has_connected = False

    @property
    def _is_probing(self) -> bool:
        return self._is_optional and not self._has_connected

    def check_service(self) -> None:
        """Raise unless PubMed finds a paper on miRNAs. During an outage, it may report no hits for every search."""
        if not self._search(MIRNA_QUERY, DateRange(FIRST_DAY, date.today()), max_results=1).total:
            raise _build_error("it found no paper on miRNAs at all", _RETRY_HINT)

    def search_pmids(self, query: str, date_range: DateRange) -> SearchResult:
        """Return the matches of `query` among the records that entered PubMed in `date_range`."""
        result = self._search(query, date_range, MAX_SEARCH_RESULTS)
        if not result.total and query != RETRACTION_QUERY:
            self.check_service()
        return result

    def _search(self, query: str, date_range: DateRange, max_results: int) -> SearchResult:
        first, last = (day.isoformat().replace("-", "/") for day in date_range)
        # Unlike `edat`, the creation date is never back-dated into a range that has been read.
        dates = {"datetype": "crdt", "mindate": first, "maxdate": last}
        fields = {"term": query, "retmode": "json", "retmax": str(max_results), **dates}
        parse = partial(_parse_search_response, query)
        return SearchResult(query, date_range, *self._call_utility("esearch", fields, parse))

    def fetch_records(self, pmids: Sequence[int]) -> list[Record]:
        """Return the records of `pmids`. PubMed omits those that it does not have, without an error."""
        records = self._call_utility("efetch", {"id": ",".join(map(str, pmids)), "retmode": "xml"}, _parse_records)
        return [records[pmid] for pmid in pmids if pmid in records]

    def _call_utility[Result](self, utility: str, fields: dict[str, str], parse: Callable[[bytes], Result]) -> Result:
        """Post `fields` to `utility` and return the parsed body. A body that `parse` rejects is retried too."""
        url = f"{get_pubmed_url()}/{utility}.fcgi"
        fields = {"db": "pubmed", "tool": "mirprior", **fields}
        if self._api_key:
            fields["api_key"] = self._api_key
        # There is no fallback URL, so a timeout is retried. So is an outage that begins during an update.
        retry_on = RETRYABLE | {Failure.TIMEOUT} | ({Failure.UNREACHABLE} if self._has_connected else set())
        if self._is_probing:
            retry_on = frozenset({Failure.TRANSIENT})
        backoff_seconds = BACKOFF_SECONDS[:2] if self._is_optional else BACKOFF_SECONDS
        try:
            return call_with_retries(lambda: parse(self._post_fields(url, fields)), backoff_seconds, retry_on)
        except RequestError as error:
            hint = error.hint or (_RETRY_HINT if error.failure in retry_on else _URL_HINT)
            raise _build_error(str(error), hint) from None

    def _post_fields(self, url: str, fields: dict[str, str]) -> bytes:
        time.sleep(max(0.0, self._next_request_at - time.monotonic()))
        timeout = PROBE_TIMEOUT_SECONDS if self._is_probing else TIMEOUT_SECONDS
        # A redirect would send the API key to another URL.
        options = {"data": fields, "timeout": timeout, "allow_redirects": False}
        with open_response(self._session, "POST", url, **options) as response:
            self._has_connected = True
            self._next_request_at = time.monotonic() + (
                INTERVAL_WITH_KEY_SECONDS if self._api_key else INTERVAL_SECONDS
            )
            if response.status_code == HTTPStatus.BAD_REQUEST and b"API key" in _read_body(response):
                raise RequestError("the API key was rejected", Failure.PERMANENT, "Correct NCBI_API_KEY, or unset it.")
            # NCBI also responds with 400 when one of its backends times out.
            check_status(response, extra_transient_statuses=[HTTPStatus.BAD_REQUEST])
            return _read_body(response)


def _build_error(cause: str, hint: str) -> UnavailableError:
    return UnavailableError(t"PubMed could not be read: {cause}. What was read so far is kept. {hint}")


def _read_body(response: requests.Response) -> bytes:
    deadline = time.monotonic() + MAX_RESPONSE_SECONDS
    body = bytearray()
    for chunk in iter_body(response):
        body += chunk
        if time.monotonic() > deadline:
            raise RequestError(f"the response took over {MAX_RESPONSE_SECONDS:g} seconds", Failure.TIMEOUT)
    return bytes(body)


def _parse_search_response(query: str, body: bytes) -> tuple[int, list[int]]:
    """Return the total match count and the listed PMIDs."""
    try:
        result = json.loads(body)["esearchresult"]
        if "ERROR" in result:
            raise RequestError("the search response reports an error", Failure.TRANSIENT)
        total, pmids = int(result["count"]), [int(pmid) for pmid in result["idlist"]]
        ignored_terms = [*chain(*result.get("errorlist", {}).values())]
        ignored_terms += result.get("warninglist", {}).get("quotedphrasesnotfound", [])
        # PubMed also lists valid terms if there are no hits, and `search_pmids` checks that case.
        if total and not all(_is_disease_term(term, query) for term in ignored_terms):
            hint = "Try again later, and upgrade mirprior if this persists."
            raise RequestError("it ignored a search term, so its results would be wrong", Failure.PERMANENT, hint)
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise RequestError("the search response is invalid or truncated", Failure.TRANSIENT) from None
    return total, pmids


def _is_disease_term(term: str, query: str) -> bool:
    """Return whether `term` is a disease's in `query`. No paper has such an ignored term, so none is lost."""
    word = term.partition("[")[0].strip('"').casefold()
    disease_clause = query.partition(f"({MIRNA_QUERY}) AND ")[2]
    return word in disease_clause.casefold() and word not in re.findall(r"([\w*-]+)\[", MIRNA_QUERY.casefold())


def _parse_records(body: bytes) -> dict[int, Record]:
    try:
        return {entry.pmid: entry for entry in read_xml(io.BytesIO(body), "PubMed") if isinstance(entry, Record)}
    except InputError:
        raise RequestError("the response is an error, or truncated or unsafe XML", Failure.TRANSIENT) from None
