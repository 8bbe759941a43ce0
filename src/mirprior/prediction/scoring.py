"""Scores and reasons for one disease or miRNA, including one that the data does not list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirprior.base.cache import compute_digest
from mirprior.base.files import Bundle
from mirprior.base.threads import limit_blas_threads
from mirprior.data.entity_index import ResolvedDisease
from mirprior.models.interface import Fit, Reason, fit_model
from mirprior.models.registry import parse_model_spec
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import Mirna
from mirprior.prediction.fitted_model import FittedModel
lazy from mirprior.similarity.semantic import compute_wang_similarity

_MAX_SOURCE_DISEASES = 5
_SEMANTIC_MODELS = ("nlpmmda", "drmda", "hgimda", "rlsmda", "wbsmda")
"""The published methods that use MeSH similarity. The others use no information from related diseases."""


class DiseaseScores(NamedTuple):
    """One disease's scores for the data's miRNAs, and then for any added ones. NaN where there is no score."""

    scores: np.ndarray
    type_scores: np.ndarray
    specific: np.ndarray | None
    causal: np.ndarray | None
    source_diseases: list[str]
    """For a disease with no evidence: those that contribute most to its scores."""
    is_refitted: bool
    unseen: Fit | None
    """Of all the miRNAs of miRBase that the data lacks, if one of them was added and could be scored."""


class Scoring:
    def __init__(self, model: FittedModel) -> None:
        self._model = model
        self._data = model.data
        self._fitter = model.fitter

    def _locate_disease(self, resolved: ResolvedDisease) -> tuple[tuple[Disease, ...], int]:
        """Return the diseases to append to the axis so that it has `resolved`, and its column index then."""
        if resolved.column is None or resolved.column >= self._data.shape[1]:
            return (resolved.disease,), self._data.shape[1]
        return (), resolved.column

    def _get_cache_key(self) -> tuple[str, str]:
        """Return the fingerprint of the data, and a digest of any saved weights, which may differ from a new fit."""
        state = self._model.state if self._model.saved else {}
        return self._data.fingerprint, compute_digest(*(state[name].tobytes() for name in sorted(state)))

    def is_in_fit(self, resolved: ResolvedDisease) -> bool:
        """Return whether the fit of all pairs has the final scores of `resolved`."""
        return self.is_annotated(resolved) and not self._model.has_added_rows

    def is_annotated(self, resolved: ResolvedDisease) -> bool:
        """Return whether the model's data has a record that is directly annotated with `resolved`."""
        new_diseases, column = self._locate_disease(resolved)
        return not new_diseases and bool(self._data.matrix[:, column].any())

    def score_disease(self, resolved: ResolvedDisease, added: Sequence[Mirna | None] = ()) -> DiseaseScores:
        """Return the scores of `resolved`, with NaN for each None in `added`. The cache has an entry per disease."""
        if self.is_in_fit(resolved) and self._model.has_fit:
            bundle = self._score_column(resolved)
        else:
            key = self._get_cache_key()
            bundle = self._fitter.get_or_compute(
                "column", lambda: self._score_column(resolved), key, self._locate_disease(resolved)
            )
        fit, (sources, is_refitted) = Fit.from_bundle(bundle), bundle.meta
        unseen, is_unseen_refitted = self._score_unseen(added, resolved)
        added_fit = self._select_rows(added, unseen)

        def concatenate_rows(field: str) -> np.ndarray | None:
            listed = getattr(fit, field)
            if listed is None:
                return None
            appended = getattr(added_fit, field, None)
            appended = np.full((len(added), *listed.shape[1:]), np.nan) if appended is None else appended
            return np.concatenate([listed[:, 0], appended[:, 0]], dtype=float)

        scores, type_scores, specific, causal = map(concatenate_rows, ("scores", "type_scores", "specific", "causal"))
        assert scores is not None and type_scores is not None
        return DiseaseScores(scores, type_scores, specific, causal, sources, is_refitted or is_unseen_refitted, unseen)

    def _score_column(self, resolved: ResolvedDisease) -> Bundle:
        """Return a `Fit` of one column, with its source diseases and whether the weights were refitted."""
        new_diseases, column = self._locate_disease(resolved)
        if self.is_in_fit(resolved):
            return Bundle([[], False], self._get_fitted_column(column).to_bundle().arrays)
        data = self._data.extend_axes(diseases=new_diseases)
        is_cold_start = not data.known[:, column].any()
        weights = np.zeros(data.shape[1])
        if self._model.state:
            with limit_blas_threads():
                scorer = self._model.get_scorer((), new_diseases)
                fit = scorer.score_block(np.arange(data.shape[0]), np.array([column]))
                if is_cold_start:
                    weights = scorer.compute_source_weights(column)
        else:
            full_fit = fit_model(self._fitter.model, data) if new_diseases else self._model.fit
            assert full_fit.type_scores is not None
            fit = Fit(full_fit.scores[:, [column]], full_fit.type_scores[:, [column]])
            if is_cold_start and parse_model_spec(self._model.model_name).name in _SEMANTIC_MODELS:
                similarity = compute_wang_similarity([disease.lineage for disease in data.disease_records])
                weights = similarity[column] * data.matrix.any(0)
        largest = np.argsort(-weights, kind="stable")[:_MAX_SOURCE_DISEASES]
        sources = [data.diseases[source] for source in largest if weights[source] > 0]
        return Bundle([sources, self._model.weights.is_refitted], fit.to_bundle().arrays)

    def _get_fitted_column(self, column: int) -> Fit:
        if self._model.has_fit or not self._fitter.scores_on_demand:
            return self._model.fit.select_diseases(np.array([column]))
        with limit_blas_threads():
            scorer = self._model.get_scorer((), ())
            columns = scorer.get_block_columns(column)
            fit = scorer.score_block(np.arange(self._data.shape[0]), columns)
        return fit.select_diseases(np.flatnonzero(columns == column))

    def score_unseen_mirna(self, mirna: Mirna) -> Fit | None:
        """Return the scores for all diseases of a miRNA that the data lacks, if the model has any."""
        return self._select_rows([mirna], self._score_unseen([mirna], None)[0])

    def _score_unseen(self, added: Sequence[Mirna | None], resolved: ResolvedDisease | None) -> tuple[Fit | None, bool]:
        """Return the scores of the miRNAs that the data lacks, if any is in `added`, and whether they are refitted.

        All such miRNAs of miRBase are scored and cached at once, so the cache holds no trace of a user's list.
        """
        unseen = self._model.index.unseen_mirnas if added else {}
        if not any(mirna in unseen for mirna in added):
            return None, False
        new_diseases, column = self._locate_disease(resolved) if resolved else ((), 0)
        columns = np.array([column]) if resolved else np.arange(self._data.shape[1])

        def compute_scores() -> Bundle:
            if not self._model.state:
                return Bundle(False)
            rows = self._data.shape[0] + np.arange(len(unseen))
            with limit_blas_threads():
                fit = self._model.get_scorer(tuple(unseen), new_diseases).score_block(rows, columns)
            return Bundle(self._model.weights.is_refitted, fit.to_bundle().arrays)

        key = self._get_cache_key(), tuple(unseen), resolved and self._locate_disease(resolved)
        bundle = self._fitter.get_or_compute("rows", compute_scores, *key)
        return Fit.from_bundle(bundle) if bundle.arrays else None, bundle.meta

    def _select_rows(self, added: Sequence[Mirna | None], unseen: Fit | None) -> Fit | None:
        """Return the rows of `unseen` for `added`, with NaN for a miRNA that it does not have."""
        if unseen is None:
            return None
        indices = np.array([self._model.index.unseen_mirnas.get(mirna, -1) if mirna else -1 for mirna in added])
        arrays = {key: array[indices] for key, array in unseen.to_bundle().arrays.items()}
        for array in arrays.values():
            array[indices < 0] = np.nan
        return Fit.from_bundle(Bundle(None, arrays))

    def get_reasons(self, mirna: Mirna, resolved: ResolvedDisease) -> list[Reason]:
        """Return the model's reasons for a pair's score, if it has any."""
        if not self._model.state:
            return []
        new_diseases, column = self._locate_disease(resolved)
        unseen = {} if mirna.name in self._data.mirnas else self._model.index.unseen_mirnas
        row = self._data.shape[0] + unseen[mirna] if unseen else self._data.mirnas.index(mirna.name)
        with limit_blas_threads():
            return self._model.get_scorer(tuple(unseen), new_diseases).explain_score(row, column)
