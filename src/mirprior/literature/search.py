"""The PubMed search that precedes a query on a disease. No failure of it prevents the query."""

import logging
import time
from datetime import date, timedelta

from mirprior.base.environment import is_offline
from mirprior.base.errors import InputError, LimitError, UnavailableError
from mirprior.base.notes import Note, Option
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange, find_gaps
from mirprior.literature.store.reader import ALL_DISEASES, get_store_path, open_store, read_failure
from mirprior.names.diseases import Disease
from mirprior.names.mesh_file import get_vocabulary
lazy from mirprior.literature.store.writer import open_writer
lazy from mirprior.literature.update import fetch_disease_papers

log = logging.getLogger(__name__)

MAX_SEARCH_AGE = timedelta(days=30)
NETWORK_RETRY_DELAY = timedelta(hours=1)


def needs_search(disease: Disease) -> bool:
    """Return whether `disease` is in the vocabulary, has no recent search, and has no failure to wait out."""
    if is_offline() or disease.key not in get_vocabulary().headings:
        return False
    store = open_store()
    required = DateRange(FIRST_DAY, date.today() - MAX_SEARCH_AGE)
    return bool(find_gaps(required, store.read_covered_ranges(disease) if store else ())) and not read_failure(disease)


def search_disease(disease: Disease) -> None:
    """Store the papers on `disease`. A failure is stored for the coverage to state, or else logged."""
    try:
        with open_writer(get_store_path()) as writer:
            try:
                fetch_disease_papers(writer, disease, is_optional=True)
            except LimitError as error:
                writer.set_failure(disease.key, error.note, time.time() + MAX_SEARCH_AGE.total_seconds())
            except UnavailableError as error:
                note = Note(error.code, t"The last search failed: {error.note.fields.get('cause', error.note)}.")
                writer.set_failure(ALL_DISEASES, note, time.time() + NETWORK_RETRY_DELAY.total_seconds())
    except InputError as error:
        log.warning("PubMed was not searched. %s", error.note.render(Option.format_flag))
    except KeyboardInterrupt:
        log.warning("The search was interrupted, and the next query resumes it. This one uses what is stored.")
