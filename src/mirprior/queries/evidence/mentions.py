"""Look-ups in the PubMed store: mentions, which are shown but are not evidence, and papers' titles and years."""

import numpy as np
import pandas as pd

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.base.result import PUBMED
from mirprior.data.dataset import Dataset
from mirprior.data.mined import MINED_TITLE, open_dataset_store
from mirprior.literature.store.reader import Store
from mirprior.names.diseases import Disease
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.vocabulary import find_descendants
from mirprior.sources.associations import retractions
from mirprior.sources.associations.retractions import load_retracted_pmids


def _list_concepts(data: Dataset, disease: Disease) -> list[str]:
    """Return the keys of `disease` and of every narrower disease."""
    in_data = [data.disease_records[column].key for column in data.narrower_columns.get(disease.key, ())]
    return sorted({disease.key, *in_data, *find_descendants(get_vocabulary(), disease.key)})


def _read_mentions(store: Store, concepts: list[str], mirna: str | None = None) -> pd.DataFrame:
    """Return the stored mentions, marked by the store's retractions and by the list that also has their notices."""
    rows = store.read_mentions(concepts, mirna)
    return rows.assign(retracted=rows["retracted"] | rows["pmid"].isin(load_retracted_pmids()))


def find_mentions(data: Dataset, store: Store, disease: Disease) -> pd.DataFrame:
    """Return `mirna` and `pmid` of each non-retracted paper that names a miRNA with `disease` or a narrower one."""
    concepts = _list_concepts(data, disease)

    def compute() -> Bundle:
        rows = _read_mentions(store, concepts).query("not retracted").drop_duplicates(["mirna", "pmid"])
        return Bundle(None, {"mirna": rows["mirna"].to_numpy(str), "pmid": rows["pmid"].to_numpy(np.int64)})

    return pd.DataFrame(
        dict(get_or_compute("mentions", (store.state.token, concepts, retractions.SOURCE.is_present), compute).arrays)
    )


def tabulate_mentions(data: Dataset, disease: Disease, mirna: str, evidence_pmids: np.ndarray) -> pd.DataFrame:
    """Return the papers that name the pair, except those in `evidence_pmids`."""
    store = open_dataset_store(data)
    if store is None:
        return pd.DataFrame()
    rows = _read_mentions(store, _list_concepts(data, disease), mirna).drop_duplicates("pmid")
    rows = rows[~rows["pmid"].isin(evidence_pmids)].drop(columns=["level", "disease_id"])
    return rows.assign(link=[PUBMED.format(pmid) for pmid in rows["pmid"]], source=MINED_TITLE)


def add_titles(data: Dataset, papers: pd.DataFrame) -> pd.DataFrame:
    """Return `papers` with their titles. PubMed's year replaces the one that was estimated from the PMID."""
    store = open_dataset_store(data)
    if store is None or papers.empty:
        return papers.assign(title="")
    pmids = papers["pmid"].fillna(0).to_numpy(np.int64)
    stored = store.read_papers(np.unique(pmids)).set_index("pmid").reindex(pmids).set_axis(papers.index)
    return papers.assign(title=stored["title"].fillna(""), year=stored["year"].fillna(papers["year"]))
