"""Extraction of the miRNA-disease pairs of one record, each a finding or a mention."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirprior.base.cache import compute_digest
from mirprior.base.notes import Note
from mirprior.literature.extraction import mirna_topics, species
from mirprior.literature.extraction.claims import find_controls
from mirprior.literature.extraction.direction import find_directions
from mirprior.literature.extraction.disease_roles import Role
from mirprior.literature.extraction.disease_tagger import DiseaseSpan, DiseaseTagger
from mirprior.literature.extraction.disease_topics import DiseaseSelector
from mirprior.literature.extraction.evidence_types import TypeClassifier, load_classifier
from mirprior.literature.extraction.mirna_tagger import MirnaSpan, MirnaTagger
from mirprior.literature.extraction.pair import FINDING, MENTION, Pair
from mirprior.literature.extraction.text import SENTENCE_BREAK, TITLE_INDEX, Text, tokenise
from mirprior.literature.pubmed.record import Record
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.mirbase import MirBase, strip_letter_suffix
from mirprior.sources.reference.mirbase import load_local_mirbase

RULES_VERSION = 5
"""Increment it with any change to the output: the next update then extracts the stored text again."""


class _Paper(NamedTuple):
    """The context that all the miRNAs of a record share."""

    pmid: int
    text: Text
    species: str
    sentences_by_disease: dict[str, set[int]]
    main_diseases: set[str]
    main_mirnas: set[str]
    negated_diseases: list[DiseaseSpan]


class Extractor:
    def __init__(self, mirbase: MirBase | None, classifier: TypeClassifier | None) -> None:
        self._terms = get_vocabulary()
        self._mirbase = mirbase
        self._classifier = classifier
        self._mirna_tagger = MirnaTagger(mirbase)
        self._disease_tagger = DiseaseTagger(self._terms)
        self._selector = DiseaseSelector(self._terms)

    @classmethod
    def from_local_data(cls) -> Extractor:
        """Return an extractor that uses miRBase and HMDD 3.2 if they are in the data directory."""
        return cls(load_local_mirbase(), load_classifier())

    @property
    def version(self) -> str:
        """A string that differs between any two extractors whose output may differ. It is stored with each paper."""
        terms_digest = compute_digest(self._terms.concepts_by_key, self._terms.headings, self._terms.parents)
        digest = compute_digest(terms_digest, self._mirbase is not None, self._classifier is not None)
        return f"{RULES_VERSION}-{digest[:12]}"

    @property
    def notes(self) -> list[Note]:
        notes = []
        if self._mirbase is None:
            message = "Without miRBase, names are unchecked and studies in rodents give only mentions."
            notes.append(Note("literature.no_mirbase", f"{message} Run `mirprior data fetch mirbase-22`."))
        if self._classifier is None:
            message = "Types are empty, since they are learnt from HMDD 3.2 and it is not in the data directory."
            notes.append(Note("literature.no_evidence_types", message))
        return notes

    def extract_pairs(self, record: Record) -> list[Pair]:
        text = Text(record)
        if not (mirna_spans := self._mirna_tagger.find_spans(text.lines)):
            return []
        tokens = tokenise(text.normalised)
        title_tokens = tokens[: tokens.index(SENTENCE_BREAK)] if record.abstract else tokens
        paper_species = species.detect_species(title_tokens, tokens, record.headings)
        disease_spans = self._selector.drop_non_diseases(self._disease_tagger.find_spans(tokens))
        if paper_species == species.PLANT or not disease_spans:
            return []

        spans_by_mirna = _group_by_mirna(mirna_spans, text, paper_species)
        main_diseases = self._selector.select_main(disease_spans)
        main_mirnas = set()
        if main_diseases and paper_species != species.OTHER_ANIMAL and mirna_topics.is_primary_study(record):
            main_mirnas = mirna_topics.select_main_mirnas(spans_by_mirna, text.lines)
        sentences_by_disease = self._selector.select_reported(disease_spans, main_diseases)
        negated = [span for span in disease_spans if span.role is Role.NEGATED]
        paper = _Paper(record.pmid, text, paper_species, sentences_by_disease, main_diseases, main_mirnas, negated)
        return [pair for mirna, spans in spans_by_mirna.items() for pair in self._build_pairs(paper, mirna, spans)]

    def _build_pairs(self, paper: _Paper, mirna: str, spans: Sequence[MirnaSpan]) -> Iterator[Pair]:
        """Yield the pair of `mirna`, which `spans` name, with each reported disease of `paper`."""
        mirna_species = spans[0].rodent if all(span.rodent for span in spans) else paper.species
        if self._mirbase is None:  # A rodent miRNA cannot be checked for a human counterpart.
            is_eligible = mirna_species not in species.RODENTS
        else:  # A family that only the abstract names is incidental.
            is_eligible = mirna not in self._mirbase.families or spans[0].sentence_index == TITLE_INDEX
        arms = {span.arm for span in spans} - {""}
        arm = arms.pop() if len(arms) == 1 else ""
        mirna_sentences = {span.sentence_index for span in spans}
        findings = _assign_diseases(paper, mirna_sentences) if is_eligible and mirna in paper.main_mirnas else set()
        context = " ".join(paper.text.lines[index] for index in {TITLE_INDEX, max(mirna_sentences)})
        evidence_type = self._classifier.predict_type(context) if self._classifier else ""

        for concept, disease_sentences in paper.sentences_by_disease.items():
            directions = self._find_directions(paper, spans, concept) if concept in findings else {}
            candidates = set(directions) or mirna_sentences
            candidates = candidates & disease_sentences or candidates
            # An abstract ends with its conclusion.
            index = TITLE_INDEX if TITLE_INDEX in candidates else max(candidates)
            yield Pair(
                pmid=paper.pmid,
                mirna=mirna,
                disease=self._terms.headings[concept],
                disease_id=concept,
                level=FINDING if concept in findings else MENTION,
                type=evidence_type,
                direction=directions.get(index, ""),
                sentence=paper.text.sentences[index],
                arm=arm,
                species=mirna_species,
            )

    def _find_directions(self, paper: _Paper, spans: Sequence[MirnaSpan], concept: str) -> dict[int, str]:
        """Return the directions by sentence index. Ignore a sentence with an unrelated disease and not `concept`."""
        disease_sentences = paper.sentences_by_disease[concept]
        ignored: set[int] = set()
        for other_concept, sentences in paper.sentences_by_disease.items():
            if not self._selector.are_related(concept, other_concept):
                ignored |= sentences - disease_sentences
        return find_directions([span for span in spans if span.sentence_index not in ignored], disease_sentences)


def _assign_diseases(paper: _Paper, mirna_sentences: set[int]) -> set[str]:
    """Return the main diseases that `mirna_sentences` name, or else all of them, except those that they negate."""
    negated = {span.concept for span in paper.negated_diseases if span.sentence_index in mirna_sentences}
    diseases = paper.main_diseases - negated
    return {concept for concept in diseases if mirna_sentences & paper.sentences_by_disease[concept]} or diseases


def _group_by_mirna(spans: Sequence[MirnaSpan], text: Text, paper_species: str) -> dict[str, list[MirnaSpan]]:
    """Return `spans` by miRNA, without controls. The span of a family counts for each member that the paper names."""
    controls = find_controls(spans, text) - {span.name for span in spans if span.sentence_index == TITLE_INDEX}
    spans = [span for span in spans if span.name not in controls]
    members_by_family: dict[str, list[str]] = {}
    for name in dict.fromkeys(span.name for span in spans if span.name[-1].isalpha()):
        members_by_family.setdefault(strip_letter_suffix(name), []).append(name)

    spans_by_mirna: dict[str, list[MirnaSpan]] = {}
    for span in spans:
        # Several names were withdrawn because the miRNA exists only in rodents.
        is_non_human = span.is_withdrawn and (span.rodent or paper_species not in (species.HUMAN, ""))
        if not is_non_human:
            for name in members_by_family.get(span.name, [span.name]):
                spans_by_mirna.setdefault(name, []).append(span)
    return spans_by_mirna
