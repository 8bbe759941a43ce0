"""The stored findings that a model is trained on, as a data set and as evidence types of curated records."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirprior.data.build import build_dataset
from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE
from mirprior.literature.store.reader import Store, open_store
from mirprior.names.mirbase import MirBase
from mirprior.sources.source import SourcePriority

MINED_TITLE = "PubMed (mined)"


def open_dataset_store(data: Dataset) -> Store | None:
    return open_store() if data.is_updatable else None


def build_mined_dataset(store: Store, mirbase: MirBase | None) -> Dataset | None:
    """Return the findings of the training snapshot, or all findings if `store` has none. None if there are none."""
    snapshot = store.training_snapshot
    rows = store.read_findings(in_snapshot=True if snapshot else None)
    if rows.empty:
        return None
    data = build_dataset(MINED_TITLE, rows, mirbase, (), SourcePriority.MINED)
    return replace(data, end_date=snapshot.last_day if snapshot else None)


def add_mined_types(data: Dataset, store: Store) -> Dataset:
    """Give each curated record without a code the type mined for its paper and miRNA, with a code that states this."""
    records = data.all_records
    uncoded = np.flatnonzero((records.type == NO_TYPE) & (records.code == "") & ~records.is_mined)
    keys = np.array([mirna.key for mirna in data.mirna_records], object)
    rows = pd.DataFrame({"record": uncoded, "pmid": records.pmid[uncoded], "mirna": keys[records.mirna[uncoded]]})
    typed = rows.merge(store.read_evidence_types(), on=["pmid", "mirna"])
    typed = typed[typed["type"].isin(data.types)]
    indices = typed["record"].to_numpy(int)
    type_indices, codes = records.type.copy(), records.code.copy()
    type_indices[indices] = typed["type"].map(data.types.index)
    codes[indices] = typed["type"].map("{} (mined)".format)
    return replace(data, all_records=replace(records, type=type_indices, code=codes))
