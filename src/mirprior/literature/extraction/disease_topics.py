"""Selection of a paper's main diseases, and of those that are reported as mentions."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from mirprior.literature.extraction.disease_roles import Role
from mirprior.literature.extraction.disease_tagger import DiseaseSpan
from mirprior.literature.extraction.text import TITLE_INDEX
from mirprior.names.diseases import resolve_disease
from mirprior.names.vocabulary import Vocabulary

_NON_DISEASES = {
    "Body Weight", "Cell Transformation, Neoplastic", "Chromosome Aberrations", "Chromosome Deletion",
    "Critical Illness", "Death", "Disease Models, Animal", "Disease Progression", "Disease Resistance",
    "Disease Susceptibility", "Emergencies", "Genetic Predisposition to Disease", "Genomic Instability",
    "Microsatellite Instability", "Necrosis", "Neoplasm Invasiveness", "Neoplasm Recurrence, Local",
    "Neoplasm, Residual", "Pathologic Processes", "Rare Diseases", "Recurrence", "Signs and Symptoms",
    "Translocation, Genetic", "Weight Gain", "Weight Loss", "Birth Weight", "Carcinogenesis",
    "Neoplasms by Site", "Margins of Excision", "Remission, Spontaneous", "Neoplastic Cells, Circulating",
    "Starvation", "Dehydration", "Hemolysis", "Polyploidy", "Tetraploidy", "human disease", "hereditary disease",
}  # fmt: skip
"""In MeSH's disease trees, but abstracts use them for something else."""

_GENERIC_DISEASES = {
    "Adenocarcinoma", "Atrophy", "Carcinoma", "Carcinoma, Squamous Cell", "Cicatrix", "Fibrosis", "Hemorrhage",
    "Hyperplasia", "Hypertrophy", "Hypoxia", "Infarction", "Infections", "Inflammation", "Ischemia",
    "Lymphatic Metastasis", "Neoplasm Metastasis", "Neoplasms", "Neovascularization, Pathologic",
    "Nerve Degeneration", "Pain", "Wounds and Injuries", "Communicable Diseases", "Polyps", "Shock",
    "Virus Diseases", "inflammatory disease", "invasive carcinoma", "metastatic malignant neoplasm",
}  # fmt: skip
"""Too unspecific to be a main disease, except for `_FALLBACK_TOPICS`."""

_FALLBACK_TOPICS = frozenset({"Fibrosis", "Inflammation", "Neoplasms"})
"""A main disease if the title names it and the paper has no specific one."""

_ANIMAL_DISEASES = "D000820"
_NEOPLASMS = "D009369"

_MAX_DISEASES = 12
"""Only the most frequent diseases of a record are kept, which bounds its pair count."""
_MIN_COUNT_FRACTION = 0.3
"""Relative to the count of the title's most frequent disease. A less frequent one is background."""


class DiseaseSelector:
    def __init__(self, terms: Vocabulary) -> None:
        self._get_lineage = cache(terms.compute_lineage)
        self._non_diseases = {resolve_disease(name).id for name in _NON_DISEASES}
        self._generic_diseases = {resolve_disease(name).id for name in _GENERIC_DISEASES}
        self._fallback_topics = {resolve_disease(name).id for name in _FALLBACK_TOPICS}

    def drop_non_diseases(self, spans: Sequence[DiseaseSpan]) -> list[DiseaseSpan]:
        """Return `spans` without `_NON_DISEASES`, and without the genes that have the name of a disease."""
        spans = [span for span in spans if span.concept not in self._non_diseases]
        genes = {span.concept for span in spans if span.role is Role.TARGET and self._is_gene(span, spans)}
        return [span for span in spans if span.concept not in genes]

    def select_main(self, spans: Sequence[DiseaseSpan]) -> set[str]:
        """Return the diseases of the title, or else the most frequent one of the abstract if it occurs twice."""
        title_spans = [span for span in spans if span.sentence_index == TITLE_INDEX]
        title_topics = self._find_title_topics(title_spans)
        excluded = {span.concept for span in title_spans} - title_topics
        counts = Counter(concept for concept, _, _ in spans if concept not in excluded and self._is_specific(concept))
        most_common = counts.most_common(_MAX_DISEASES)
        if candidates := title_topics & dict(most_common).keys():
            narrowest = candidates - self._get_ancestors(candidates)
            max_count = max(counts[concept] for concept in narrowest)
            return {concept for concept in narrowest if counts[concept] >= _MIN_COUNT_FRACTION * max_count}
        return {concept for concept, count in most_common[:1] if count > 1} or title_topics & self._fallback_topics

    def select_reported(self, spans: Sequence[DiseaseSpan], main_diseases: set[str]) -> dict[str, set[int]]:
        """Return the sentence indexes of each disease to report. Generic ancestors of `main_diseases` are omitted."""
        most_common = dict(Counter(span.concept for span in spans).most_common(_MAX_DISEASES))
        reported = main_diseases | (most_common.keys() - (self._generic_diseases & self._get_ancestors(main_diseases)))
        sentences_by_disease: dict[str, set[int]] = {}
        for concept, sentence_index, _ in spans:
            if concept in reported:
                sentences_by_disease.setdefault(concept, set()).add(sentence_index)
        return sentences_by_disease

    def are_related(self, first: str, second: str) -> bool:
        """Return whether the concepts `first` and `second` are equal, or one is an ancestor of the other."""
        return first in self._get_lineage(second) or second in self._get_lineage(first)

    def _find_title_topics(self, title_spans: Sequence[DiseaseSpan]) -> set[str]:
        """Omit the excluded diseases, and a cohort in which another disease is studied, unless it is a cancer."""
        topics: set[str] = set()
        non_cohorts: set[str] = set()
        for concept, _, role in title_spans:
            if role in (Role.ABSENT, Role.NEGATED):
                continue
            lineage = self._get_lineage(concept)
            if role is not Role.COHORT:
                non_cohorts.add(concept)
            elif _NEOPLASMS not in lineage and any(map(self._is_specific, non_cohorts.difference(lineage))):
                continue
            topics.add(concept)
        return topics

    def _is_gene(self, target: DiseaseSpan, spans: Sequence[DiseaseSpan]) -> bool:
        """Return whether the sentence of `target` names specific diseases, none of which is related to it."""
        others = [span for span in spans if span.sentence_index == target.sentence_index and span.role != Role.TARGET]
        diseases = {span.concept for span in others if self._is_specific(span.concept)}
        return bool(diseases) and not any(self.are_related(target.concept, disease) for disease in diseases)

    def _is_specific(self, concept: str) -> bool:
        return concept not in self._generic_diseases and _ANIMAL_DISEASES not in self._get_lineage(concept)

    def _get_ancestors(self, concepts: set[str]) -> set[str]:
        return {ancestor for concept in concepts for ancestor in self._get_lineage(concept) if ancestor != concept}
