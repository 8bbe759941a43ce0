"""Look-up of all the measured biology of one mature miRNA, for one disease."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mirprior.base.notes import Note
from mirprior.biology import expression, targets
from mirprior.biology.availability import describe_missing_sources, ensure_available
from mirprior.biology.cohorts import CohortSelection, is_cancer, select_cohorts
from mirprior.biology.expression import MIN_EXPRESSED_RPM, UNSAMPLED_ORGANS, Expression, ExpressionLevel
from mirprior.biology.genes import Gene, load_genes
from mirprior.biology.orthologues import RODENTS, Orthologues
from mirprior.biology.patients import Measurement, load_measurements
from mirprior.biology.targets import Target, Targets
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import MatureMirna
from mirprior.sources.reference import mirbase, mirgenedb
from mirprior.sources.source import Source
from mirprior.sources.studies import tcga

_MIN_DOMINANT_FRACTION = 2 / 3
"""A dominant arm has at least twice the reads of the other arm."""


class BiologyRecord(NamedTuple):
    mirna: str
    mature: MatureMirna
    is_only_mature: bool
    arm_fraction: float
    """The fraction of the hairpin's reads in the atlases that are of `mature`. NaN if there are too few reads."""
    arm_role: str
    """`dominant`, `co-dominant` or `minor`. Empty if unknown."""
    levels: Sequence[ExpressionLevel]
    blood_rpm: float
    measurements: Sequence[Measurement]
    targets: Sequence[Target]
    mirgenedb_genes: Sequence[str] | None
    """None if MirGeneDB is unavailable."""
    rodent_matures: Mapping[str, MatureMirna | None]
    """The orthologous mature miRNA on the same arm, by species code."""


class Biology:
    """The biology sources for `disease`. Each is read on first use, and downloaded then if it is missing."""

    def __init__(self, disease: Disease | None = None, cohorts: CohortSelection | None = None) -> None:
        self.disease = disease
        self.selection = cohorts or (select_cohorts(disease) if disease else CohortSelection())
        tumour_cohorts = [cohort for cohort in self.selection.cohorts if cohort.has_tumours]
        self._cohort_sources = {cohort: tcga.build_cohort_source(cohort.code) for cohort in tumour_cohorts}

    @cached_property
    def expression(self) -> Expression:
        return Expression()

    @cached_property
    def targets(self) -> Targets:
        return Targets(self.disease)

    @cached_property
    def _orthologues(self) -> Orthologues:
        return Orthologues()

    @cached_property
    def _cohort_measurements(self) -> list[Mapping[str, Measurement]]:
        return [load_measurements(cohort) for cohort in self._cohort_sources]

    @cached_property
    def _genes(self) -> dict[str, list[Gene]]:
        genes: dict[str, list[Gene]] = {}
        for gene in load_genes().values():
            genes.setdefault(gene.mirna, []).append(gene)
        return genes

    @cached_property
    def _matures(self) -> dict[str, tuple[MatureMirna, ...]]:
        names = mirbase.load_local_mirbase() if ensure_available(mirbase.SOURCE) else None
        return {name: mirna.mature for name, mirna in names.mirnas.items()} if names else {}

    def get_matures(self, mirna: str, arm: str = "") -> list[MatureMirna]:
        """Return the mature miRNAs of `mirna`: those on `arm` first, then by abundance in the atlases or MirGeneDB."""
        major_accessions = self._get_major_accessions(mirna)
        is_expressed = self._is_expressed(mirna)

        def get_sort_key(mature: MatureMirna) -> tuple[bool, bool, float, bool]:
            rpm = self.expression.get_summary(mature).mean_rpm
            is_minor = mature.accession not in major_accessions
            return mature.arm != arm, is_minor and not is_expressed, -rpm if rpm > 0 else 0, is_minor

        return sorted(self._matures.get(mirna, ()), key=get_sort_key)

    def _is_expressed(self, mirna: str) -> bool:
        """Return whether any arm of `mirna` is expressed in any tissue. Otherwise the ratio of its arms is noise."""
        matures = self._matures.get(mirna, ())
        return any(self.expression.get_summary(mature).max_rpm >= MIN_EXPRESSED_RPM for mature in matures)

    def compute_arm_fraction(self, mirna: str, mature: MatureMirna) -> float:
        total_rpm = np.nansum([self.expression.get_summary(other).mean_rpm for other in self._matures[mirna]])
        return float(self.expression.get_summary(mature).mean_rpm / total_rpm) if self._is_expressed(mirna) else np.nan

    def get_arm_role(self, mirna: str, mature: MatureMirna) -> str:
        """Return `dominant`, `co-dominant` or `minor`, or an empty string if the atlases have too few reads.

        Library preparation favours some sequences, so an arm that MirGeneDB annotates as mature is never `minor`.
        """
        fraction = self.compute_arm_fraction(mirna, mature)
        if np.isnan(fraction):
            return ""
        major_accessions = self._get_major_accessions(mirna)
        can_dominate = major_accessions <= {mature.accession} or len(self._matures[mirna]) == 1
        if fraction >= _MIN_DOMINANT_FRACTION and can_dominate:
            return "dominant"
        is_minor = fraction <= 1 - _MIN_DOMINANT_FRACTION and mature.accession not in major_accessions
        return "minor" if is_minor else "co-dominant"

    def _get_major_accessions(self, mirna: str) -> set[str]:
        return {accession for gene in self._genes.get(mirna, ()) for accession in gene.major_accessions}

    def get_measurements(self, mirna: str) -> list[Measurement]:
        return [measurements[mirna] for measurements in self._cohort_measurements if mirna in measurements]

    def is_in_mirgenedb(self, mirna: str) -> bool:
        return mirna in self._genes

    def get_record(self, mirna: str, mature: MatureMirna) -> BiologyRecord:
        return BiologyRecord(
            mirna=mirna,
            mature=mature,
            is_only_mature=len(self._matures[mirna]) == 1,
            arm_fraction=self.compute_arm_fraction(mirna, mature),
            arm_role=self.get_arm_role(mirna, mature),
            levels=self.expression.get_levels(mature),
            blood_rpm=self.expression.get_summary(mature).blood_rpm,
            measurements=self.get_measurements(mirna),
            targets=self.targets.get_targets(mature),
            mirgenedb_genes=[gene.name for gene in self._genes.get(mirna, ())] if self._genes else None,
            rodent_matures={code: self._orthologues.find_rodent_mature(code, mirna, mature) for code in RODENTS},
        )

    @property
    def cohort_titles(self) -> list[str]:
        """The titles of the selected cohorts that have tumours and are in the data directory."""
        return [source.title for source in self._cohort_sources.values() if source.is_present]

    @property
    def sources(self) -> list[Source]:
        """The sources that `get_record` reads."""
        target_sources = targets.SOURCES if self.disease else targets.SOURCES[:1]
        return [*self._cohort_sources.values(), *expression.SOURCES, *target_sources, mirgenedb.SOURCE, mirbase.SOURCE]

    @property
    def unsampled_organ(self) -> str:
        """The diseased organ, if it is one of `UNSAMPLED_ORGANS`. Otherwise empty."""
        lineage = self.disease.lineage if self.disease else {}
        return next((organ for disease_id, organ in UNSAMPLED_ORGANS.items() if disease_id in lineage), "")

    def get_notes(self) -> list[Note]:
        """Return notes on the cohorts and on missing data. Call it after the look-ups, which may download sources."""
        notes = self._describe_cohorts(), self._describe_atlases(), describe_missing_sources(self.sources)
        return [note for note in notes if note]

    def _describe_atlases(self) -> Note | None:
        organ = self.unsampled_organ if self.disease else " or ".join(dict.fromkeys(UNSAMPLED_ORGANS.values()))
        if not organ or not any(source.is_present for source in expression.SOURCES):
            return None
        message = t"The atlases have no {organ}, so a miRNA made there may seem scarce, or most abundant elsewhere."
        return Note("biology.unsampled_organ", message)

    def _describe_cohorts(self) -> Note | None:
        if not self.disease or not is_cancer(self.disease):
            return None
        disease = self.disease.name
        if not self.selection.cohorts:
            return Note("biology.no_cohort", t"TCGA has no cohort of {disease}, so nothing was measured in patients.")
        if not self._cohort_sources:
            code = self.selection.cohorts[0].code
            reason = t"TCGA-{code} has no tumours in this release of its miRNA data"
            return Note("biology.no_tumours", t"{reason}, so nothing was measured in patients.")
        available = [cohort for cohort, source in self._cohort_sources.items() if source.is_present]
        if not available or not mirbase.SOURCE.is_present:
            return None
        cohorts = ", ".join(f"TCGA-{cohort.code} ({cohort.name})" for cohort in available)
        message = t"Patients are those of {cohorts}."
        if self.selection.is_broader:
            message = t"TCGA has no cohort of {disease} alone. Patients are those of the nearest: {cohorts}."
        if not any(cohort.has_normals for cohort in available):
            message += t" There is too little normal tissue to compare with, so no change was measured."
        return Note("biology.cohorts", message)
