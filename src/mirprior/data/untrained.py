"""The stored findings that no model has seen: those of a search, of a partial update, or of a small later one.

Queries read them, so they make pairs known. `load` omits them, so they never reach a fit or an evaluation.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from mirprior.base.cache import compute_digest, get_or_compute
from mirprior.base.files import Bundle
from mirprior.data import storage
from mirprior.data.build import build_dataset, index_keys
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import EntityIndex
from mirprior.data.evidence import Evidence
from mirprior.data.mined import MINED_TITLE, open_dataset_store
from mirprior.data.pool import map_records, mark_retracted
from mirprior.literature.store.reader import Store, get_store_path
from mirprior.sources.associations.retractions import load_retracted_pmids
from mirprior.sources.reference.mirbase import load_local_mirbase
from mirprior.sources.source import SourcePriority


def add_untrained_findings(index: EntityIndex) -> EntityIndex:
    """Return an index of the same data with the store's other findings and retractions, as they are now.

    New miRNAs and diseases are appended to the axes, so each row and column of `index` keeps its position.
    """
    store = open_dataset_store(index.data)
    return (store and _build_index(index.data, store.state.token)) or index


@lru_cache(maxsize=2)
def _build_index(data: Dataset, store_token: str) -> EntityIndex | None:
    store = Store(get_store_path())
    bundle = get_or_compute("untrained", (data.fingerprint, store_token), lambda: _read_additions(data, store))
    additions, retracted_pmids = storage.from_bundle(bundle), bundle.arrays["retracted_pmids"]
    if not len(additions.all_records) and not len(retracted_pmids):
        return None
    has_new_source = len(additions.all_records) and MINED_TITLE not in data.name
    extended = replace(
        data.extend_axes(additions.mirna_records, additions.disease_records),
        name=f"{data.name} + {MINED_TITLE}" if has_new_source else data.name,
        all_records=Evidence.concatenate([data.all_records, additions.all_records]),
    )
    extended = mark_retracted(extended, retracted_pmids)
    vars(extended)["fingerprint"] = compute_digest(data.fingerprint, bundle.meta["digest"])
    return EntityIndex(extended)


def _read_additions(data: Dataset, store: Store) -> Bundle:
    """Return the new entities, the new records with their indices in the extended axes, and the new retractions."""
    snapshot, records = store.training_snapshot, data.all_records
    # A server may have loaded `data` before the store took its snapshot.
    has_snapshot = snapshot is not None and data.end_date is not None and data.end_date >= snapshot.last_day
    rows = store.read_findings(in_snapshot=False if has_snapshot else None)
    # As in pooling, mined records are never added to a curated paper.
    rows = rows[~rows["pmid"].astype(np.int64).isin(records.pmid[records.priority != SourcePriority.USER])]
    additions = Dataset("", (), (), data.types, records.take(np.zeros(len(records), bool)))
    if len(rows):
        mined = build_dataset(MINED_TITLE, rows, load_local_mirbase(), (), SourcePriority.UNTRAINED)
        keys = index_keys(data.mirna_records) | index_keys(data.disease_records)
        mirnas = tuple(mirna for mirna in mined.mirna_records if mirna.key not in keys)
        diseases = tuple(disease for disease in mined.disease_records if disease.key not in keys)
        mapped = map_records(mined, (*data.mirna_records, *mirnas), (*data.disease_records, *diseases), data.types)
        additions = Dataset("", mirnas, diseases, data.types, mapped)
    pmids = np.concatenate([records.pmid[~records.retracted], additions.all_records.pmid])
    retracted_pmids = np.intersect1d(np.concatenate([store.read_retracted_pmids(), load_retracted_pmids()]), pmids)
    meta, arrays = storage.to_bundle(additions)
    digest = compute_digest(additions.fingerprint, retracted_pmids.tobytes())
    return Bundle(meta | {"digest": digest}, {**arrays, "retracted_pmids": retracted_pmids})
