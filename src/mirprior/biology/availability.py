"""Optional sources. If one is unavailable, the result omits its data and has a note."""

import logging
import time
from collections.abc import Iterable

from mirprior.base import cache
from mirprior.base.environment import get_data_directory, get_mirror_url, is_offline
from mirprior.base.errors import InputError
from mirprior.base.files import Bundle
from mirprior.base.notes import Note
from mirprior.sources.source import Source

log = logging.getLogger(__name__)

RETRY_DELAY_SECONDS = 3600
"""No download is attempted for this long after a failure, so that a machine with no network times out only once."""
_FAILURE_ENTRY = "failed-download"


def ensure_available(source: Source) -> bool:
    """Download `source` if it is missing, and return whether it is in the data directory."""
    if source.is_present:
        return True
    failure_key = get_data_directory(), get_mirror_url()  # So a new mirror is tried immediately.
    failure = cache.read_entry(_FAILURE_ENTRY, failure_key)
    if is_offline() or (failure is not None and time.time() - failure.meta < RETRY_DELAY_SECONDS):
        return False
    try:
        source.fetch()
    except InputError as error:
        summary = error.note.fields.get("summary", error)
        log.warning("%s could not be downloaded, and is left out. %s", source.title, summary)
        cache.write_entry(_FAILURE_ENTRY, failure_key, Bundle(time.time()))
        return False
    return True


def describe_missing_sources(sources: Iterable[Source]) -> Note | None:
    """Return a note on the missing `sources` and the command that fetches them, or None if all are present."""
    missing = {source.title: source for source in sources if not source.is_present}
    if not missing:
        return None
    listing = "; ".join(f"{source.title} ({source.description})" for source in missing.values())
    names = " ".join(dict.fromkeys(source.name for source in missing.values()))
    message = t"Not on this machine, and so left out: {listing}. Run `mirprior data fetch {names}`."
    return Note("biology.missing_sources", message)
