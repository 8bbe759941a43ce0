"""A hairpin's papers by arm. Evidence is annotated by hairpin, so a paper's arm is extracted from its sentence."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mirprior.data.evidence import Evidence
from mirprior.literature.extraction.mirna_tagger import MirnaTagger
from mirprior.names.mature import OTHER_ARM
from mirprior.names.mirbase import Mirna
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.evidence.types import CIRCULATION, is_of_type
from mirprior.sources.reference import mirbase


class Papers(NamedTuple):
    """A set of papers on one hairpin."""

    arms: Mapping[int, set[str]]
    """The arms that each paper names, by PMID. Most records have no sentence, and so name none."""

    def count_arm(self, arm: str) -> int:
        return sum(arm in named for named in self.arms.values())

    def list_pmids(self, arm: str) -> list[int]:
        """Return the PMIDs, latest first, except those of papers that name only the opposite of `arm`."""
        return sorted((pmid for pmid, named in self.arms.items() if named != {OTHER_ARM.get(arm)}), reverse=True)

    @property
    def majority_arm(self) -> str:
        """Empty in a tie."""
        return "" if self.count_arm("5p") == self.count_arm("3p") else max(OTHER_ARM, key=self.count_arm)


class Literature:
    def __init__(self, view: DiseaseView) -> None:
        self._view = view
        self._tagger = MirnaTagger(mirbase.load_local_mirbase())

    def get_direct_papers(self, mirna: Mirna) -> Papers:
        return self._collect_papers(self._view.direct, mirna)

    def get_requested_papers(self, mirna: Mirna) -> Papers:
        """Return the direct papers of the view's `evidence_type`, or all of them if it has none."""
        return self._collect_papers(self._requested_evidence, mirna)

    def get_indirect_papers(self, mirna: Mirna) -> Papers:
        return self._collect_papers(self._view.indirect, mirna)

    def get_blood_papers(self, mirna: Mirna) -> Papers:
        """Return the circulation papers on this disease, or on any disease if that is the requested type."""
        return self._collect_papers(self._blood_evidence, mirna)

    def find_majority_arm(self, mirna: Mirna) -> str:
        """Return the arm that most direct papers name. Those of the requested type have priority."""
        if not self._view.is_known[self._view.row_by_name[mirna.name]]:
            return ""
        if self._view.evidence_type and (arm := self.get_requested_papers(mirna).majority_arm):
            return arm
        return self.get_direct_papers(mirna).majority_arm

    @cached_property
    def _requested_evidence(self) -> Evidence:
        view = self._view
        return self._select_type(view.direct, view.evidence_type) if view.evidence_type else view.direct

    @cached_property
    def _blood_evidence(self) -> Evidence:
        view = self._view
        return self._select_type(view.data.records if view.evidence_type == CIRCULATION else view.direct, CIRCULATION)

    def _select_type(self, evidence: Evidence, evidence_type: str) -> Evidence:
        return evidence.take(is_of_type(evidence, evidence_type, self._view.data.types))

    def _collect_papers(self, evidence: Evidence, mirna: Mirna) -> Papers:
        arms: dict[int, set[str]] = {}
        for index in np.flatnonzero(evidence.mirna == self._view.row_by_name[mirna.name]):
            if pmid := int(evidence.pmid[index]):
                arm = evidence.arm[index]
                arms.setdefault(pmid, set()).update({arm} if arm else self._find_arms(evidence.sentence[index], mirna))
        return Papers(arms)

    def _find_arms(self, sentence: str, mirna: Mirna) -> set[str]:
        """Return the arms of `mirna` that `sentence` names.

        Authors add a suffix mostly for the minor arm, so an unsuffixed miR-21 counts for the arm that had that name.
        """
        if len(mirna.mature) < 2:
            return set()
        arms = {span.arm for span in self._tagger.find_spans([sentence]) if span.name == mirna.key}
        if arms == {""}:
            arms = {mirbase.load_mature_index().get_unsuffixed_arm(mirna.key)}
        return arms - {""}
