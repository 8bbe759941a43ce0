"""The incremental update of the store from PubMed, newest papers first."""

import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from itertools import batched

import requests
from tqdm import tqdm

from mirprior.base import limits
from mirprior.base.environment import is_offline
from mirprior.base.errors import LimitError, ParameterError, UnavailableError
from mirprior.base.notes import Option
from mirprior.base.text import format_count, format_examples
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange, find_gaps
from mirprior.literature.pubmed.eutils import PubMedClient, SearchResult
from mirprior.literature.pubmed.record import Record
from mirprior.literature.pubmed.search_terms import MIRNA_QUERY, RETRACTION_QUERY, build_disease_query
from mirprior.literature.store.reader import State, Store, get_store_path
from mirprior.literature.store.writer import StoreWriter, open_writer
from mirprior.names.disease_errors import require_disease
from mirprior.names.diseases import Disease
from mirprior.names.mesh_file import get_vocabulary

log = logging.getLogger(__name__)

BATCH_SIZE = 400
"""Records in one request, and in one transaction."""
MAX_DISEASE_PAPERS = 32_000
"""With the searches that partition them, these take at most 100 requests, above which NCBI calls a job large."""
_MAX_QUERY_LENGTH = 100_000
_INDEXING_DELAY = timedelta(days=30)
"""The end of each covered range is searched again, since a search returns a record only once it is indexed."""
_DISCLAIMER = (
    "Reading PubMed, of the US National Library of Medicine. NCBI's disclaimer and copyright notice apply, and "
    "abstracts may be under copyright: https://www.ncbi.nlm.nih.gov/About/disclaimer.html"
)
_LARGE_JOB_POLICY = "NCBI asks that a first update run at weekends or from 21:00 to 05:00 US Eastern time."
_DISCLOSURE = (
    "A query first searches PubMed for its disease, once in 30 days. That sends the disease's names in the vocabulary "
    "and fixed terms for miRNAs, and never your miRNAs, files or text. `--no-update` or MIRPRIOR_OFFLINE=1 prevents it."
)


def update(since: date | None = None, disease: str | None = None) -> State:
    """Fetch the papers on miRNAs that are not stored yet, extract their pairs, and refresh the retractions.

    Parameters
    ----------
    since : date, optional
        The earliest date of entry into PubMed to fetch. By default, there is no limit.
    disease : str, optional
        A name, synonym or MeSH id. Only the papers on that disease and its descendants are fetched.

    Returns
    -------
    State
        The date range that the store covers for all diseases after the update, and its paper count.
    """
    if is_offline():
        hint = "Unset it, or add a saved search with `mirprior rank DISEASE --add FILE`."
        raise UnavailableError(t"MIRPRIOR_OFFLINE is set, so PubMed is not read. {hint}")
    if since and since > date.today():
        raise ParameterError(t"{since} is in the future. Give {Option('since')} an earlier date.")
    subject, first_day = None if disease is None else require_disease(disease), max(since or FIRST_DAY, FIRST_DAY)
    with open_writer(get_store_path()) as writer:
        if subject:
            fetch_disease_papers(writer, subject, first_day)
        else:
            _fetch_all_papers(writer, first_day)
    return Store(get_store_path()).state


def _fetch_all_papers(writer: StoreWriter, first_day: date) -> None:
    for note in [_DISCLAIMER, _LARGE_JOB_POLICY, *writer.extractor.notes]:
        log.info(note)
    if outdated_pmids := writer.read_outdated_pmids(includes_snapshot=True):
        _extract_again(writer, outdated_pmids)
        writer.invalidate_snapshot()
    with requests.Session() as session:
        client = PubMedClient(session)
        _refresh_retractions(client, writer)
        _store_results(client, writer, _search_gaps(client, MIRNA_QUERY, first_day, writer.read_covered_ranges()))
    writer.advance_snapshot()


def fetch_disease_papers(
    writer: StoreWriter, disease: Disease, first_day: date = FIRST_DAY, is_optional: bool = False
) -> None:
    """Store the papers on `disease` and its descendants. `is_optional` is true for the search before a query."""
    query, covered = build_disease_query(get_vocabulary(), disease.key), writer.read_covered_ranges(disease)
    too_broad = LimitError(t"{disease.name} is too broad to search alone. `mirprior data update` reads all of PubMed.")
    if len(query) > _MAX_QUERY_LENGTH:
        raise too_broad
    if not writer.has_disease_searches:
        log.info("%s\n%s", _DISCLOSURE, _DISCLAIMER)
    log.info("Searching PubMed for %s.%s", disease.name, " Ctrl-C skips this." * is_optional)
    with requests.Session() as session:
        client = PubMedClient(session, is_optional)
        client.check_service()
        results = _search_gaps(client, query, first_day, covered)
        if sum(result.total for result in results) > MAX_DISEASE_PAPERS:
            raise too_broad
        _extract_again(writer, writer.read_outdated_pmids(includes_snapshot=False))
        if covered:  # A record that is fetched now carries its own retraction.
            _refresh_retractions(client, writer)
        _store_results(client, writer, results, disease)


def _extract_again(writer: StoreWriter, pmids: Sequence[int]) -> None:
    if pmids:
        log.info("The rules or the reference data have changed, so the stored papers are extracted again.")
        with tqdm(desc="Extracting", total=len(pmids), unit=" papers", disable=None) as progress:
            for batch in batched(pmids, BATCH_SIZE, strict=False):
                writer.add_records(writer.read_records(batch))
                progress.update(len(batch))


def _refresh_retractions(client: PubMedClient, writer: StoreWriter) -> None:
    partitions = _partition_search(client, client.search_pmids(RETRACTION_QUERY, DateRange(FIRST_DAY, date.today())))
    writer.set_retracted({pmid for partition in partitions for pmid in partition.pmids})


def _search_gaps(client: PubMedClient, query: str, first_day: date, covered: Sequence[DateRange]) -> list[SearchResult]:
    """Return a result of `query` for each date range from `first_day` to today that is not `covered`."""
    indexed = [DateRange(first, last - _INDEXING_DELAY) for first, last in covered]
    return [client.search_pmids(query, gap) for gap in find_gaps(DateRange(first_day, date.today()), indexed)]


def _store_results(
    client: PubMedClient, writer: StoreWriter, results: Sequence[SearchResult], disease: Disease | None = None
) -> None:
    """Store the records that an earlier response omitted, and the new ones of `results`, and mark their days."""
    for batch in batched(writer.read_missing_pmids(), BATCH_SIZE, strict=False):
        writer.add_records(_drop_oversized_text(client.fetch_records(batch)))
    stored = writer.read_stored_pmids()

    def is_small(pmids: list[int]) -> bool:
        """Partitions grow with the store, so that the reported date range always contains most stored papers."""
        return disease is not None or len(set(pmids) - stored) <= max(BATCH_SIZE, len(stored))

    with tqdm(desc="PubMed", total=sum(result.total for result in results), unit=" papers", disable=None) as progress:
        for result in results:
            for partition in _partition_search(client, result, is_small):
                new_pmids = sorted(set(partition.pmids) - stored, reverse=True)
                progress.update(len(partition.pmids) - len(new_pmids))
                for batch in batched(new_pmids, BATCH_SIZE, strict=False):
                    _fetch_batch(client, writer, batch)
                    progress.update(len(batch))
                writer.mark_covered(partition.date_range, disease)
                stored.update(new_pmids)
    if missing := writer.read_missing_pmids():
        log.warning("PubMed listed %d records that it did not send. The next update asks again.", len(missing))


def _drop_oversized_text(records: list[Record]) -> list[Record]:
    """Return `records`, with no text in one that exceeds the limit. It is stored, so that it is not fetched again."""
    if pmids := [record.pmid for record in records if record.text_length > limits.MAX_ABSTRACT_LENGTH]:
        amount = format_count(len(pmids), "record")
        log.warning("Skipped %s with too long a text: PMID %s.", amount, format_examples(list(map(str, pmids))))
    return [record._replace(title="", abstract="") if record.pmid in pmids else record for record in records]


def _fetch_batch(client: PubMedClient, writer: StoreWriter, pmids: Sequence[int]) -> None:
    """Store the records of `pmids`. Those that the response omits are requested once more, then marked as missing."""
    records = client.fetch_records(pmids)
    if omitted := set(pmids).difference(record.pmid for record in records):
        records += client.fetch_records(sorted(omitted))
    writer.add_records(_drop_oversized_text(records), omitted.difference(record.pmid for record in records))


def _partition_search(
    client: PubMedClient, result: SearchResult, is_small: Callable[[list[int]], bool] = lambda _: True
) -> Iterator[SearchResult]:
    """Yield untruncated results that cover the date range of `result`, latest first.

    The range is bisected until the PMIDs of each part satisfy `is_small`, or the part is a single day.
    """
    first, last = result.date_range
    if len(result.pmids) >= result.total and (first == last or is_small(result.pmids)):
        yield result
    elif first == last:
        raise UnavailableError(
            t"PubMed lists only {len(result.pmids):,} of its {result.total:,} records of {first}. "
            t"What was read so far is kept. Run `mirprior data update` again later."
        )
    else:
        for half in result.date_range.bisect():
            yield from _partition_search(client, client.search_pmids(result.query, half), is_small)
