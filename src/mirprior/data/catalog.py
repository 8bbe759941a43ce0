"""The named data sets, and `load`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from mirprior.base.cache import compute_digest, get_or_compute
from mirprior.base.environment import get_mesh_path, is_offline
from mirprior.base.errors import FileAccessError, InputError, ParameterError, UnavailableError
from mirprior.base.files import Bundle
from mirprior.base.notes import Note, join_messages
from mirprior.base.text import replace_surrogates
from mirprior.data import storage
from mirprior.data.benchmarks import build_benchmark_dataset
from mirprior.data.build import build_dataset
from mirprior.data.dataset import Dataset
from mirprior.data.mined import add_mined_types, build_mined_dataset
from mirprior.data.pool import mark_retracted, pool_datasets
from mirprior.literature.pubmed.formats import is_literature
from mirprior.literature.store.reader import Store, open_store
from mirprior.names.mesh_file import get_vocabulary
from mirprior.sources.associations import hmdd_3, retractions
from mirprior.sources.associations.retractions import load_retracted_pmids
from mirprior.sources.download import format_manual_instructions
from mirprior.sources.reference import mirbase
from mirprior.sources.registry import SOURCES, get_source
from mirprior.sources.source import Source, SourcePriority, fetch_available, fetch_sources
from mirprior.tables.associations import read_associations
from mirprior.tables.io.files import Upload, read_file
lazy from mirprior.literature.extract import read_findings

type DataSource = str | PathLike[str] | pd.DataFrame | Dataset
CURRENT = "current"
PUBMED = "pubmed"
DEFAULT_DATA = CURRENT
_NO_RETRACTIONS = "Retracted papers are counted, since their list is not here. Run `mirprior data fetch retractions`."
_EMPTY_STORE = "No findings from PubMed are stored yet. Run `mirprior data update`."


def load(source: DataSource | Sequence[DataSource] = DEFAULT_DATA) -> Dataset:
    """Load a data set, downloading the public files that it needs.

    Parameters
    ----------
    source : str, path, DataFrame or Dataset, or a sequence of these
        The name of a data set, a file or table of associations, or a file of PubMed records. The items of a
        sequence are pooled into one data set. The default is `current`.

    Returns
    -------
    Dataset
        The evidence that a model is fitted on, with the records of retracted papers marked. Queries also read the
        findings of PubMed searches and partial updates, which this omits.
    """
    inputs = list(source) if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    if not inputs:
        raise ParameterError("No data was given. Name a data set or a file.")
    if len(inputs) == 1 and isinstance(inputs[0], Dataset):
        return inputs[0]

    names, user_inputs = [], []
    for item in inputs:
        if isinstance(item, str) and item.lower() in list_dataset_names():
            names.append(item.lower())
        else:
            user_inputs.append(item if isinstance(item, pd.DataFrame | Dataset) else _read_upload(item))
    public = [_load_public(names)] if names else []
    return pool_datasets([*public, *map(_load_user_input, user_inputs)])


def list_dataset_names() -> list[str]:
    return [CURRENT, PUBMED, *(name for name, source in SOURCES.items() if source.source_type != "reference")]


def get_evidence_sources(names: Sequence[str]) -> list[Source]:
    """Return the distinct sources of the evidence in the data sets `names`."""
    sources: list[Source] = []
    for name in names:
        if name == CURRENT:
            sources += [source for source in SOURCES.values() if source.is_default]
        elif name != PUBMED:
            sources += [*get_evidence_sources(get_source(name).base_sources), get_source(name)]
    return list(dict.fromkeys(sources))


def fetch_data(names: Sequence[str]) -> list[str]:
    """Download and verify the files that the data sets or sources `names` require, and return their hashes."""
    sources = get_evidence_sources(names)
    if any(source.source_type != "reference" and source.files for source in sources):
        sources.append(mirbase.SOURCE)
    # A release of HMDD that is already present also loads without the retractions, with a note.
    is_missing = any(source.source_type == "associations" and not source.is_present for source in sources)
    if CURRENT in names or (is_missing and not is_offline()):
        sources.append(retractions.SOURCE)
    return fetch_sources(sources)


def fetch_all_data() -> list[Note]:
    """Download every source, continuing after a failure, and return notes on the optional files that are missing.

    A file with no confirmed copy is optional. If any other is missing or damaged, raise `UnavailableError` at the end.
    """
    failures = fetch_available(SOURCES.values())
    explanation = "which has no confirmed copy and which no default query needs"
    notes = [
        Note("data.not_fetched", t"Not fetched: {file.name}, {explanation}: {error.note}")
        for file, error in failures
        if not file.is_confirmed
    ]
    if required := [(file, error.note) for file, error in failures if file.is_confirmed]:
        files, causes = zip(*required, strict=True)
        summary = t"Files that are missing or damaged: {len(files)}. Once the causes are fixed, run this again."
        details = (t"  {count} of them: {cause}" for cause, count in Counter(causes).items())
        raise UnavailableError(join_messages("\n", [summary, *details, *notes, format_manual_instructions(files)]))
    return notes


def _read_upload(path: str | PathLike[str]) -> Upload:
    try:
        upload = read_file(path)
    except InputError as error:
        if isinstance(error.__cause__, FileNotFoundError) and Path(path).name == str(path):
            choices = ", ".join(list_dataset_names())
            raise FileAccessError(t"{path} is neither a file nor a data set. Data sets: {choices}.") from None
        raise
    return upload._replace(name=replace_surrogates(upload.name))


def _compute_reference_key() -> object:
    """Return the part of a cache key that identifies the local miRBase, retraction list and MeSH file."""
    hashes = fetch_sources(source for source in (mirbase.SOURCE, retractions.SOURCE) if source.is_present)
    return hashes, get_vocabulary().sources if get_mesh_path() else None


def _load_public(names: Sequence[str]) -> Dataset:
    sources = get_evidence_sources(names)
    is_updatable = CURRENT in names or PUBMED in names
    store = open_store() if is_updatable else None
    if PUBMED in names and store is None:
        raise UnavailableError(_EMPTY_STORE)
    snapshot = store and store.training_snapshot
    if sources and not snapshot:  # A partial store is trained on only if it is the only source.
        store = None
    store_token = store and (snapshot or store.state).token
    key = [source.name for source in sources], fetch_data(names), store_token, _compute_reference_key()
    return _load_cached(key, lambda: _read_public(sources, store), is_updatable)


def _load_cached(key: object, read: Callable[[], Dataset], is_updatable: bool = False) -> Dataset:
    """Return the cached result of `read`. Its fingerprint is cached too, since hashing takes longer than loading."""

    def compute() -> Bundle:
        data = read()
        meta, arrays = storage.to_bundle(data)
        return Bundle(meta | {"fingerprint": data.fingerprint}, arrays)

    bundle = get_or_compute("data", key, compute)
    data = replace(storage.from_bundle(bundle), is_updatable=is_updatable)
    vars(data)["fingerprint"] = bundle.meta["fingerprint"]
    return data


def _read_public(sources: Sequence[Source], store: Store | None) -> Dataset:
    datasets = [_read_source(source) for source in sources]
    if store and (mined := build_mined_dataset(store, mirbase.load_local_mirbase())):
        datasets.append(mined)
    if not datasets:
        raise UnavailableError(_EMPTY_STORE)
    data = pool_datasets(datasets)
    if store:
        retracted_pmids = store.read_retracted_pmids(in_snapshot=store.training_snapshot is not None)
        data = mark_retracted(add_mined_types(data, store), retracted_pmids)
    has_curated_papers = any(source.source_type == "associations" and source.files for source in sources)
    if has_curated_papers and not retractions.SOURCE.is_present:
        return replace(data, notes=(*data.notes, Note("data.retractions_unchecked", _NO_RETRACTIONS)))
    return mark_retracted(data, load_retracted_pmids())


def _read_source(source: Source) -> Dataset:
    if source.source_type == "benchmark":
        data = build_benchmark_dataset(source.title, source.read(), mirbase.load_local_mirbase())
    else:
        data = build_dataset(source.title, source.read(), mirbase.load_local_mirbase(), source.notes, source.priority)
    return replace(data, end_date=source.end_date)


def _load_user_input(item: Upload | pd.DataFrame | Dataset) -> Dataset:
    if isinstance(item, Dataset):
        return item
    if isinstance(item, pd.DataFrame):
        return _read_user_table(item)
    # The classifier of mined evidence types is trained on HMDD 3.2, if that is present.
    key = compute_digest(item.name, item.content), hmdd_3.SOURCE.is_present, _compute_reference_key()
    return _load_cached(key, lambda: _read_user_table(item))


def _read_user_table(table: Upload | pd.DataFrame) -> Dataset:
    name = table.name if isinstance(table, Upload) else "your table"
    if isinstance(table, Upload) and is_literature(table):
        rows, notes = read_findings(table)
        data = build_dataset(f"{name} (mined)", rows, mirbase.load_local_mirbase(), notes, SourcePriority.USER_MINED)
    else:
        rows, notes = read_associations(table)
        data = build_dataset(name, rows, mirbase.load_local_mirbase(), notes)
    return mark_retracted(data, load_retracted_pmids())
