"""One disease's evidence and forecast, with a row for each miRNA. Every query on a disease reads from it."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.errors import ParameterError
from mirprior.base.notes import Note, Severity
from mirprior.base.text import format_count
from mirprior.calibration.probabilities import PAIRS, TRIPLES
from mirprior.calibration.validation import compute_ranks, compute_specificity
from mirprior.data.evidence import Evidence
from mirprior.names.mirbase import Mirna
from mirprior.prediction.fitted_model import REFITTED_NOTE
from mirprior.queries.context import QueryContext
from mirprior.queries.evidence.disease_evidence import PAPER_COUNTS, DiseaseEvidence
from mirprior.queries.evidence.forecast_notes import UNSEEN_MIRNA_NOTE, describe_precision, describe_probability
from mirprior.queries.evidence.types import (
    build_type_mask,
    get_type_names,
    join_type_names,
    select_best_types,
    validate_type,
)

STATUSES = ("known", "other-evidence", "related", "predicted", "unscored")
"""In descending order of evidence. `other-evidence` is known, but not by the requested type."""
_MIN_LIKELY_FRACTION = 0.5
"""A type is likely if its score is at least this fraction of the best type's."""


class Novelty(NamedTuple):
    """A pair's status, and the papers that do not make it known but must be read before it is called new."""

    status: str
    parents: list[str]
    indirect_papers: int
    family_papers: int
    mentions: int

    def describe_indirect_papers(self) -> str:
        """Return a phrase such as "5 papers under Pancreatic Neoplasms", or an empty string if it is not related."""
        amount = format_count(self.indirect_papers, "paper") if self.indirect_papers else "listed"
        return f"{amount} under {' and '.join(self.parents)}" if self.status == "related" else ""


class DiseaseView(DiseaseEvidence):
    def __init__(
        self, context: QueryContext, name: str, requested: Iterable[Mirna] = (), evidence_type: str | None = None
    ) -> None:
        requested = set(requested)
        super().__init__(context.index, name, requested)
        self.context = context
        data = self.data
        self.evidence_type = validate_type(data, evidence_type)
        self._calibration = context.model.calibration
        self.fitted_count = context.model.data.shape[0]
        """The leading rows that the model was fitted on. A later one is scored only if it was `requested`."""
        self._fitted_evidence = self.direct.take(self.direct.is_fitted)
        self.support_count = int(self.has_records(self._fitted_evidence).sum())
        """The known miRNAs that the forecast is based on."""
        added = [mirna if mirna in requested else None for mirna in self.mirnas[self.fitted_count :]]
        self.forecast = context.scoring.score_disease(self.resolved, added)
        is_constant = self.fitted_count > 1 and np.ptp(self.forecast.scores[: self.fitted_count]) == 0
        if is_constant and not context.scoring.is_annotated(self.resolved):
            raise ParameterError(
                t"{data.name} has nothing on {self.disease.name}, and {context.model.model_name} cannot score it from "
                t"related diseases. Use the model `default`, or another disease."
            )

    def _find_reported_types(self, evidence: Evidence) -> np.ndarray:
        return build_type_mask(evidence, evidence.mirna, len(self.mirnas), self.data.types)

    @cached_property
    def _has_type(self) -> np.ndarray:
        return self._find_reported_types(self.direct)

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.get_columns(np.arange(len(self.mirnas)))).astype({"rank": "Int64"})

    @cached_property
    def sort_keys(self) -> dict[str, np.ndarray]:
        """The columns that select and order rows, which are cheap to compute for all. An unranked row has NaN."""
        data = self.context.model.data
        score, is_known = self.forecast.scores, self.is_known
        if self.evidence_type is not None:
            type_index = data.types.index(self.evidence_type)
            score, is_known = self.forecast.type_scores[:, type_index], self._has_type[:, type_index]

        is_listed = np.arange(len(self.mirnas)) < data.shape[0]
        can_rank = ~is_known & ~np.isnan(score)
        can_rank[is_listed] &= data.is_recommendable
        is_candidate = can_rank & is_listed
        specific = self.forecast.specific
        if specific is None:
            degrees = np.pad(data.known.sum(1), (0, len(self.mirnas) - data.shape[0]))
            specific = compute_specificity(score, degrees, is_candidate)
        return {
            "rank": np.where(can_rank, compute_ranks(score, is_candidate) + self._count_better_unseen(score), np.nan),
            "mirna": np.array(self.names, object),
            "score": score,
            "known": is_known,
            "specific": specific,
            **self.paper_counts,
        }

    @cached_property
    def statuses(self) -> np.ndarray:
        """One of `STATUSES` for each miRNA."""
        is_ranked = ~np.isnan(self.sort_keys["rank"])
        conditions = [self.sort_keys["known"], self.is_known, self.has_records(self.indirect), is_ranked]
        return np.array(STATUSES, object)[np.select(conditions, range(len(conditions)), -1)]

    def get_novelty(self, mirna: Mirna) -> Novelty:
        row, counts = self.row_by_name[mirna.name], self.paper_counts
        indirect, family = counts["indirect_papers"][row], counts["family_papers"][row]
        mentions = counts["mentions"][row] if "mentions" in counts else 0
        return Novelty(self.statuses[row], self.list_parents(row), indirect, family, mentions)

    def _count_better_unseen(self, score: np.ndarray) -> np.ndarray:
        """A miRNA that the data lacks also ranks behind all such miRNAs of miRBase that have a higher `score`."""
        counts, fit, listed_count = np.zeros(len(score)), self.forecast.unseen, self.fitted_count
        if fit is not None:
            assert fit.type_scores is not None
            types = self.data.types
            unseen = fit.type_scores[:, 0, types.index(self.evidence_type)] if self.evidence_type else fit.scores[:, 0]
            counts[listed_count:] = np.searchsorted(np.sort(-unseen.astype(float)), -score[listed_count:])
        return counts

    def get_columns(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Return `rows` of `table`. The probabilities are expensive, so a page requests only the rows that it shows."""
        types, has_type, type_scores = self.data.types, self._has_type[rows], self.forecast.type_scores[rows]
        keys = {name: values[rows] for name, values in self.sort_keys.items()}
        probabilities, type_probabilities = self._compute_probabilities(rows)
        if self.evidence_type is None:
            best = select_best_types(type_scores, has_type, self.is_known[rows])
        else:
            best = np.full(len(rows), types.index(self.evidence_type))
            probabilities = type_probabilities[:, types.index(self.evidence_type)]

        is_likely = type_scores >= _MIN_LIKELY_FRACTION * type_scores.max(1, keepdims=True, initial=0)
        columns = {
            **{name: keys[name] for name in ("rank", "mirna", "score")},
            "probability": probabilities,
            "type": get_type_names(types, best),
            **{name: keys[name] for name in ("known", "specific", *PAPER_COUNTS)},
            "known_types": join_type_names(types, has_type),
            "likely_types": join_type_names(types, is_likely),
            **{f"p_{name}": type_probabilities[:, index] for index, name in enumerate(types)},
        } | keys
        if self.forecast.causal is not None:
            columns["causal"] = self.forecast.causal[rows]
        return columns

    def _compute_probabilities(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities of shape (rows,) and (rows, types)."""
        evidence, listed_count = self._fitted_evidence, self.fitted_count
        if self._calibration.as_filed:
            evidence = evidence.take(evidence.disease == self.resolved.column)
        is_known, has_type = self.has_records(evidence), self._find_reported_types(evidence)

        def calibrate(curve: int, scores: np.ndarray, is_excluded: np.ndarray) -> np.ndarray:
            candidates = scores[:listed_count].reshape(-1, 1), is_excluded[:listed_count].reshape(-1, 1)
            values = scores[rows]
            values[rows >= listed_count] = np.nan  # The curve was fitted only on miRNAs that have links.
            flat = self._calibration.compute_probabilities(
                curve, values.reshape(-1, 1), *candidates, is_known.sum(keepdims=True)
            )
            return flat.reshape(values.shape)

        by_pair = np.where(self.is_known[rows], 1, calibrate(PAIRS, self.forecast.scores, is_known))
        by_type = np.where(self._has_type[rows], 1, calibrate(TRIPLES, self.forecast.type_scores, has_type))
        return by_pair, np.minimum(by_type, by_pair[:, None])  # A type cannot be more probable than its pair.

    @property
    def provenance(self) -> dict[str, object]:
        subject = {"disease": self.disease.name, "disease_id": self.disease.mesh_id}
        return {**self.context.provenance, "evidence_ends": self.coverage.last_month, **subject}

    @property
    def provenance_columns(self) -> dict[str, object]:
        return self.context.get_provenance_columns(self.coverage.last_month)

    def describe_basis(self, severity: Severity = "info") -> Note:
        """Return the note on which evidence the ranking is based."""
        name = self.data.name
        if self.support_count:
            has_narrower = (self.direct.disease != self.resolved.column).any()
            subject = "this disease or a narrower one" if has_narrower else "this disease"
            text = t"{name} links {format_count(self.known_count, 'miRNA')} to {subject}."
            return Note("forecast.basis", text, severity, known_count=self.known_count)
        sources = self.forecast.source_diseases
        origin = f", mostly from: {'; '.join(sources)}" if sources else " from no disease in particular"
        text = t"{self.context.model.data.name} has nothing on this disease. The ranking is borrowed{origin}."
        if self.known_count:
            text += t" The papers that were read from PubMed make {format_count(self.known_count, 'miRNA')} known."
        return Note("forecast.cold_start", text, severity, sources=sources)

    def describe_precision(self, by_specific: bool) -> Note:
        return describe_precision(self._calibration.get_precision(self.support_count, self.evidence_type, by_specific))

    def list_notes(self, *query_notes: Note | None) -> list[Note | None]:
        """Return the notes on the evidence, then `query_notes`, and then those on the forecast."""
        horizon = self._calibration.get_precision(self.support_count, self.evidence_type).horizon_years
        notes = [*self.data_notes, self.describe_basis(), *query_notes]
        notes.append(describe_probability(horizon, not self.support_count, self.evidence_type))
        notes.append(UNSEEN_MIRNA_NOTE if self.forecast.unseen else None)
        return [*notes, REFITTED_NOTE if self.forecast.is_refitted else None]
