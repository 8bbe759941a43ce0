"""Resolution of miRNA and disease names, as result tables."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

import pandas as pd

from mirprior.base.errors import InputError
from mirprior.base.result import attach_metadata
from mirprior.data.entity_index import NOT_CHECKED, EntityIndex
from mirprior.names.diseases import resolve_disease, suggest_diseases
from mirprior.names.mesh_file import get_vocabulary
from mirprior.queries.inputs.identity import HUMAN, LabelResolver
from mirprior.sources.reference.mirbase import load_local_mirbase
lazy from mirprior.data.catalog import CURRENT, get_evidence_sources, load
lazy from mirprior.sources.registry import get_source

_COLUMNS = ["input", "status", "name", "id"]


def resolve_mirnas(names: str | Iterable[str]) -> pd.DataFrame:
    """Resolve miRNA names to miRBase hairpins and mature miRNAs.

    Parameters
    ----------
    names
        One or more names, accessions or probe labels.

    Returns
    -------
    pandas.DataFrame
        A row for each name, or for each miRNA of a probe that measures several.
    """
    mirbase = load_local_mirbase()
    resolver = LabelResolver()
    rows = []
    for name in [names] if isinstance(names, str) else names:
        for identity in resolver.resolve(name, HUMAN):
            match = identity.match.append_note(NOT_CHECKED) if identity.match.name and not mirbase else identity.match
            mature = (identity.mature.name, identity.mature.accession) if identity.mature else ("", "")
            rows.append((name, match.status, match.name or None, match.id or None, match.arm, match.full_note, *mature))
    title = "miRNA names, by miRBase 22" if mirbase else "miRNA names, by the naming rules alone"
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "arm", "note", "mature", "mature_accession"])
    return attach_metadata(table, "resolve", title, summary_columns=[*_COLUMNS, "arm", "mature", "note"])


def resolve_diseases(names: str | Iterable[str]) -> pd.DataFrame:
    """Resolve disease names to the concepts of the disease vocabulary.

    Parameters
    ----------
    names
        One or more names, synonyms, MeSH ids or DOIDs.

    Returns
    -------
    pandas.DataFrame
        A row for each name. `suggestions` has the candidates for an ambiguous or unknown one.
    """
    rows = []
    get_counter = cache(_load_evidence_counter)
    for name in [names] if isinstance(names, str) else names:
        match = resolve_disease(name)
        choices = suggest_diseases(name, limit=2) if match.status == "unknown" else match.choices
        if match.status == "unknown" and len(choices) > 1:  # Only the order of several suggestions needs the data.
            choices = suggest_diseases(name, count_evidence=get_counter())
        rows.append((name, match.status, match.name or None, match.id or None, "; ".join(choices)))
    title = f"Disease names, by {get_vocabulary().sources[0]}"
    return attach_metadata(pd.DataFrame(rows, columns=[*_COLUMNS, "suggestions"]), "resolve", title)


def _load_evidence_counter() -> Callable[[str], int]:
    """Return a function that counts a concept's known miRNAs in `current`, or 0 without its files. Never download."""
    sources = [*get_evidence_sources([CURRENT]), get_source("mirbase-22"), get_source("retractions")]
    if all(source.is_present for source in sources):
        with suppress(InputError):
            return EntityIndex(load(CURRENT)).count_known_mirnas
    return lambda _: 0
