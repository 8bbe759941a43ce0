"""The validated targets of a mature miRNA, and the genes of a disease."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.biology.availability import ensure_available
from mirprior.biology.cohorts import NEOPLASMS, is_cancer
from mirprior.names.diseases import Disease, build_disease, resolve_disease
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.mirbase import MatureMirna
from mirprior.sources.associations import retractions
from mirprior.sources.reference import disease_genes, mirbase, mirtarbase

SOURCES = (mirtarbase.SOURCE, disease_genes.SOURCE)
_MAX_ANCESTOR_DISTANCE = 1
"""The genes of lung cancer are genes of lung adenocarcinoma. Those of more distant ancestors are uninformative."""


class Target(NamedTuple):
    gene: str
    pmids: Sequence[int]
    disease_term: str
    """The term that DISEASES annotates `gene` to: the disease, a descendant or a parent. Empty if there is none."""
    is_cancer_gene: bool
    """Whether `gene` is a known oncogene or tumour suppressor. Always false unless the disease is a cancer."""


class Targets:
    def __init__(self, disease: Disease | None) -> None:
        self._pmids: Mapping[str, Mapping[str, list[int]]] = {}
        if ensure_available(mirbase.SOURCE) and ensure_available(mirtarbase.SOURCE):
            self._pmids = _load_target_pmids(mirtarbase.SOURCE.directory, retractions.SOURCE.is_present)
        self.disease_genes: dict[str, str] = {}
        self._cancer_genes: set[str] = set()
        if disease and ensure_available(disease_genes.SOURCE):
            self._add_disease_genes(disease)

    def _add_disease_genes(self, disease: Disease) -> None:
        parents = {key for key, distance in disease.lineage.items() if distance <= _MAX_ANCESTOR_DISTANCE} - {NEOPLASMS}
        for name, key, lineage, genes in _load_disease_genes(disease_genes.SOURCE.directory, get_vocabulary().sources):
            if key == disease.key:
                self.disease_genes |= dict.fromkeys(genes, name)
            elif disease.key in lineage or key in parents:
                self.disease_genes = dict.fromkeys(genes, name) | self.disease_genes
            if key == NEOPLASMS and is_cancer(disease):
                self._cancer_genes.update(genes)

    def get_targets(self, mature: MatureMirna) -> list[Target]:
        """Return the targets of `mature`: genes of the disease, then cancer genes, then by descending paper count."""
        targets = [
            Target(gene, pmids, self.disease_genes.get(gene, ""), gene in self._cancer_genes)
            for gene, pmids in self._pmids.get(mature.accession, {}).items()
        ]
        return sorted(targets, key=_get_sort_key)


def _get_sort_key(target: Target) -> tuple[bool, bool, int]:
    return not target.disease_term, not target.is_cancer_gene, -len(target.pmids)


@lru_cache(maxsize=1)
def _load_target_pmids(directory: Path, exclude_retracted: bool) -> Mapping[str, Mapping[str, list[int]]]:
    """Return the PMIDs by the accession of the mature miRNA, and then by target gene."""

    def compute_bundle() -> Bundle:
        rows = mirtarbase.SOURCE.read().sort_values(["gene", "pmid"])
        if exclude_retracted:
            rows = rows[~rows["pmid"].isin(retractions.SOURCE.read())]
        index = mirbase.load_mature_index()
        accessions = {name: index.get_accession(name) for name in rows["mature"].unique()}
        rows = rows.assign(mature=rows["mature"].map(accessions)).dropna().drop_duplicates()
        pmids: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for accession, gene, pmid in rows.itertuples(index=False):
            pmids[accession][gene].append(int(pmid))
        return Bundle(pmids)

    return get_or_compute("targets", exclude_retracted, compute_bundle).meta


@lru_cache(maxsize=1)
def _load_disease_genes(directory: Path, vocabularies: tuple[str, ...]) -> list[tuple[str, str, list[str], list[str]]]:
    """Return the name, key, lineage and genes of each disease. The parameters are only cache keys."""

    def compute_bundle() -> Bundle:
        diseases = []
        for (doid, name), genes in disease_genes.SOURCE.read().groupby(["doid", "disease"])["gene"]:
            disease = build_disease(doid if resolve_disease(doid).id else name)
            diseases.append((name, disease.key, list(disease.lineage), genes.tolist()))
        return Bundle(diseases)

    return get_or_compute("disease-genes", vocabularies, compute_bundle).meta
