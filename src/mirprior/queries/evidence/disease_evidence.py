"""The evidence on one disease, with its counts of papers for each miRNA. No model is involved."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from mirprior.base.notes import Note
from mirprior.data.coverage import Coverage, read_coverage
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import EntityIndex, get_direct_columns, get_related_columns
from mirprior.data.evidence import Evidence, pack_papers
from mirprior.data.mined import open_dataset_store
from mirprior.literature.store.reader import Store
from mirprior.names.mirbase import Mirna, strip_letter_suffix
from mirprior.queries.evidence.mentions import find_mentions

PAPER_COUNTS = ("papers", "indirect_papers", "family_papers", "retracted_papers")


class DiseaseEvidence:
    """It has a row for each miRNA of the data, and then for each of the `requested` ones that the data lacks."""

    def __init__(self, index: EntityIndex, name: str, requested: Iterable[Mirna] = ()) -> None:
        self.index = index
        self.data = data = index.data
        self.resolved = index.resolve_disease(name)
        self.disease = self.resolved.disease
        listed = set(data.mirnas)
        added = sorted({mirna for mirna in requested if mirna.name not in listed})
        self.mirnas = (*data.mirna_records, *added)
        self.names = (*data.mirnas, *(mirna.name for mirna in added))

        is_direct = np.isin(data.all_records.disease, get_direct_columns(data, self.resolved))
        is_indirect = np.isin(data.records.disease, get_related_columns(data, self.resolved))
        self.with_retracted: Evidence = data.all_records.take(np.flatnonzero(is_direct & ~data.all_records.superseded))
        """On the disease or a narrower one."""
        self.direct: Evidence = self.with_retracted.take(~self.with_retracted.retracted)
        """The same without the retracted papers. It makes a pair known."""
        self.indirect: Evidence = data.records.take(np.flatnonzero(is_indirect))
        """On a direct parent. It makes a pair related."""
        self.is_known = self.has_records(self.direct)
        self.known_count = int(self.is_known.sum())

    @cached_property
    def row_by_name(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def has_records(self, evidence: Evidence) -> np.ndarray:
        """Return whether each miRNA has a record in `evidence`."""
        return np.bincount(evidence.mirna, minlength=len(self.mirnas)) > 0

    def list_parents(self, row: int) -> list[str]:
        """Return the diseases of the indirect evidence on the miRNA at `row`, the most frequent first."""
        counts = Counter(sorted(self.indirect.disease[self.indirect.mirna == row].tolist()))
        return [self.data.diseases[column] for column, _ in counts.most_common()]

    @cached_property
    def paper_counts(self) -> dict[str, np.ndarray]:
        """`PAPER_COUNTS`, with `mined_papers` if the data has any, and `mentions` if there is a PubMed store."""

        def count_papers(evidence: Evidence) -> np.ndarray:
            return evidence.count_papers(evidence.mirna, len(self.mirnas))

        counts = {
            "papers": count_papers(self.direct),
            "indirect_papers": count_papers(self.indirect),
            "family_papers": self._count_family_papers(),
            "retracted_papers": count_papers(self.with_retracted.take(self.with_retracted.retracted)),
        }
        if self.data.has_mined_papers:
            counts["mined_papers"] = count_papers(self.direct.take(self.direct.is_mined))
        if store := open_dataset_store(self.data):
            counts["mentions"] = self._count_mentions(store)
        return counts

    def _count_family_papers(self) -> np.ndarray:
        """Return the papers on each miRNA's family, such as mir-29, that are not already direct evidence on it."""
        direct = self.direct
        is_on_family = (direct.family != "") & (direct.pmid > 0)
        pmids_by_family: dict[str, set[int]] = {}
        for family, pmid in zip(direct.family[is_on_family], direct.pmid[is_on_family].tolist(), strict=True):
            pmids_by_family.setdefault(family, set()).add(pmid)
        counts = np.zeros(len(self.mirnas), int)
        if pmids_by_family:
            added = (strip_letter_suffix(mirna.key) for mirna in self.mirnas[self.data.shape[0] :])
            for row, family in enumerate([*_list_families(self.data), *added]):
                if family in pmids_by_family:
                    counts[row] = len(pmids_by_family[family].difference(direct.pmid[direct.mirna == row].tolist()))
        return counts

    def _count_mentions(self, store: Store) -> np.ndarray:
        """Return the papers that name each miRNA with the disease, and are not direct evidence on the pair."""
        papers, direct = find_mentions(self.data, store, self.disease), self.with_retracted
        rows = papers["mirna"].map(self.row_by_name).fillna(-1).to_numpy(np.int64)
        is_direct = np.isin(pack_papers(rows, papers["pmid"].to_numpy()), pack_papers(direct.mirna, direct.pmid))
        return np.bincount(rows[(rows >= 0) & ~is_direct], minlength=len(self.mirnas))

    @property
    def heading(self) -> str:
        return f"{self.disease.name} ({self.disease.mesh_id})" if self.disease.mesh_id else self.disease.name

    @cached_property
    def coverage(self) -> Coverage:
        return read_coverage(self.data, self.disease, self.direct)

    @property
    def data_notes(self) -> list[Note | None]:
        """The notes on the data, and on what it covers of this disease."""
        return [self.describe_alternatives(), *self.data.notes, self.coverage.note]

    @cached_property
    def better_studied_names(self) -> dict[str, int]:
        """For a disease with no evidence: the similar names that may have been meant, with their known miRNAs."""
        return {} if self.known_count else self.index.find_studied_alternatives(self.disease)

    def describe_alternatives(self) -> Note | None:
        if not self.better_studied_names:
            return None
        names = " or ".join(f"{name} ({count:,} known miRNAs)" for name, count in self.better_studied_names.items())
        text = t"No paper is annotated with {self.disease.name}, so every miRNA looks new. Did you mean {names}?"
        return Note("coverage.similar_disease", text, "warning")


@lru_cache(maxsize=1)
def _list_families(data: Dataset) -> list[str]:
    return [strip_letter_suffix(mirna.key) for mirna in data.mirna_records]
