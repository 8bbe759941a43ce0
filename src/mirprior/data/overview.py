"""The list of sources, with their credits, terms and dates."""

import pandas as pd

from mirprior.base.environment import get_data_directory
from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.literature.store.reader import open_store
from mirprior.names.mesh_file import get_vocabulary
from mirprior.sources.registry import SOURCES

_COLUMNS = ["name", "present", "description", "credit", "terms", "ends"]
_SUMMARY_COLUMNS = ["name", "present", "ends", "description", "terms"]
_PUBMED_CREDIT = "PubMed, courtesy of the US National Library of Medicine"
_PUBMED_TERMS = "NCBI's disclaimer applies; abstracts may be under copyright."
_UPDATE_RETRACTIONS = "Each update also brings the list of retracted papers on miRNAs up to its own day."


def tabulate_sources() -> pd.DataFrame:
    """Return a row for each data set and reference source, with whether it is in the data directory."""
    store = open_store()
    description = "findings mined from abstracts, by searches and `mirprior data update`"
    if store and not store.state.is_complete:
        description += f", {store.state.papers:,} papers so far"
    rows = [
        (source.name, source.is_present, source.description, source.credit, source.terms, source.end_date)
        for source in SOURCES.values()
    ]
    last_day = store.state.last_day if store and store.state.is_complete else None
    rows.append(("pubmed", store is not None, description, _PUBMED_CREDIT, _PUBMED_TERMS, last_day))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table["ends"] = [f"{end_date:%Y-%m}" if end_date else "" for end_date in table["ends"]]

    names = ", ".join(source.name for source in SOURCES.values() if source.is_default)
    composition = t"The default data, `current`, is {names}, the retractions, and pubmed if it is present."
    notes = [
        Note("data.default_sources", composition),
        Note("data.vocabulary", t"Disease names: {'; '.join(get_vocabulary().sources)}."),
        Note("data.update_retractions", _UPDATE_RETRACTIONS) if store else None,
    ]
    return attach_metadata(table, "sources", f"Data in {get_data_directory()}", notes, _SUMMARY_COLUMNS)
