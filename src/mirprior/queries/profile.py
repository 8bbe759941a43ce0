"""The diseases of one miRNA, known and predicted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.biology.lookup import Biology
from mirprior.calibration.probabilities import PAIRS
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import ResolvedMirna
from mirprior.data.evidence import Evidence
from mirprior.data.propagation import propagate_records
from mirprior.names.mirbase import strip_letter_suffix
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import ProfileQuery
from mirprior.queries.evidence.biology_rows import MoleculeSummary, summarise_molecule
from mirprior.queries.evidence.direction import COUNT_COLUMNS, count_directions, format_directions
from mirprior.queries.evidence.forecast_notes import UNSEEN_MIRNA_NOTE, describe_probability
from mirprior.queries.evidence.marker import describe_marker_specificity
from mirprior.queries.evidence.pubmed_links import build_search_urls
from mirprior.queries.evidence.types import build_type_mask, get_type_names, join_type_names, select_best_types
from mirprior.queries.inputs.identity import resolve_subject
from mirprior.queries.inputs.reagents import REAGENT_COLUMNS, get_reagent_cells

_MIN_ANNOTATED_FRACTION = 0.25
"""A heading is broad if a smaller fraction of its known miRNAs is annotated with the heading itself.

Such headings, like Digestive System Diseases, have the highest probability of a report, and nobody studies them.
"""


def run_profile(context: QueryContext, query: ProfileQuery) -> pd.DataFrame:
    return profile_mirna(context, query)[0]


def profile_mirna(context: QueryContext, query: ProfileQuery) -> tuple[pd.DataFrame, MoleculeSummary]:
    """Return all known diseases, best documented first, and then the `top` predicted ones; and the biology."""
    data = context.data
    resolved, identity = resolve_subject(query.mirna, context.index)
    mirna = resolved.mirna
    horizon = context.model.calibration.horizon_years[PAIRS]
    fitted = resolved if mirna.name in context.model.data.mirnas else ResolvedMirna(mirna, None)
    scores, type_scores, probabilities = (_pad_diseases(values, data) for values in _score_mirna(context, fitted))
    table = _tabulate_diseases(data, resolved, scores, type_scores, probabilities)
    known = table[table["known"]].sort_values(["filed_papers", "papers"], ascending=False, kind="stable")
    forecast_column = "score" if fitted.row is None else "probability"
    predicted = table[~table["known"]].dropna(subset=forecast_column)
    predicted = predicted.sort_values(["probability", "score"], ascending=False, kind="stable")

    propagated_count = len(known) - (0 if resolved.row is None else int(data.matrix[resolved.row].sum()))
    propagated = f", {propagated_count:,} of them only through a narrower one" if propagated_count > 0 else ""
    summary = t"{data.name} links {mirna.name} to {len(known):,} of its {data.shape[1]:,} diseases{propagated}."
    biology = Biology()
    molecule = summarise_molecule(mirna, identity, biology)
    notes = [Note("papers.diseases", summary, "notice"), describe_marker_specificity(data, resolved.row)]
    notes += [Note("biology.statement", t"{item.sentence} [{item.source}]", "notice") for item in molecule.statements]
    notes += [*biology.get_notes(), *data.all_notes]
    if query.top is not None:
        is_broad = (data.matrix.sum(0) < _MIN_ANNOTATED_FRACTION * data.known.sum(0))[predicted.index]
        if is_broad[: query.top].any():
            example = predicted["disease"][is_broad].iloc[0]
            text = t"Broad headings, such as {example}, are left out of the predicted diseases."
            notes.append(Note("filter.broad_headings", text))
        predicted = predicted[~is_broad][: query.top]
    has_probabilities = np.isfinite(probabilities).any()
    notes.append(describe_probability(horizon) if has_probabilities else _describe_unscored(context, fitted, scores))

    table = pd.concat([known, predicted]).assign(mirna=mirna.name, **context.get_provenance_columns())
    table["pubmed_search"] = [
        build_search_urls([mirna.name], disease, context.index)[0] for disease in table["disease"]
    ]
    columns = ["disease", "known", forecast_column, "type", "papers", "filed_papers", "direction_papers"]
    columns += [name for name in ("mined_papers", "family_papers", "retracted_papers") if table[name].any()]
    title = context.format_title(f"Diseases of {mirna.name}")
    reagent_cells = dict(zip(REAGENT_COLUMNS, get_reagent_cells(mirna), strict=True))
    provenance = context.provenance | {"mirna": mirna.name} | reagent_cells
    table = attach_metadata(table, "profile", title, notes, columns, provenance, detail_columns=["pubmed_search"])
    return table, molecule


def _tabulate_diseases(
    data: Dataset, resolved: ResolvedMirna, scores: np.ndarray, type_scores: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    disease_count, records = data.shape[1], data.all_records
    is_on_mirna = (records.mirna == resolved.row) & ~records.superseded
    annotated = records.take(is_on_mirna & ~records.retracted)
    direct = _propagate_evidence(data, annotated)
    is_on_family = (records.family == strip_letter_suffix(resolved.mirna.key)) & ~records.retracted
    is_on_family &= ~np.isin(records.pmid, annotated.pmid)

    def count_papers(evidence: Evidence) -> np.ndarray:
        return evidence.count_papers(evidence.disease, disease_count)

    is_known = np.bincount(direct.disease, minlength=disease_count) > 0
    has_type = build_type_mask(direct, direct.disease, disease_count, data.types)
    directions = count_directions(direct, direct.disease, disease_count, data.types)
    return pd.DataFrame(
        {
            "disease": data.diseases,
            "disease_id": data.disease_ids,
            "known": is_known,
            "score": scores,
            "probability": np.where(is_known, 1, probabilities),
            "type": get_type_names(data.types, select_best_types(type_scores, has_type, is_known)),
            "papers": count_papers(direct),
            "filed_papers": count_papers(annotated),
            "mined_papers": count_papers(direct.take(direct.is_mined)),
            "family_papers": count_papers(_propagate_evidence(data, records.take(is_on_family))),
            "retracted_papers": count_papers(_propagate_evidence(data, records.take(is_on_mirna & records.retracted))),
            "known_types": join_type_names(data.types, has_type),
            "papers_up": count_papers(direct.take(direct.direction == 1)),
            "papers_down": count_papers(direct.take(direct.direction == -1)),
            **{name: directions[name] for name in COUNT_COLUMNS},
            "direction_papers": format_directions(directions),
        }
    )


def _propagate_evidence(data: Dataset, evidence: Evidence) -> Evidence:
    """Return each record once for its annotated disease, and once for each broader disease of the data."""
    indices, columns = propagate_records(data, evidence.disease)
    return replace(evidence.take(indices), disease=columns)


def _score_mirna(context: QueryContext, resolved: ResolvedMirna) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the scores, type scores and probabilities, with NaN where there are none."""
    data, model, row = context.model.data, context.model, resolved.row
    missing = np.full(data.shape[1], np.nan)
    if row is not None:
        probabilities = model.calibrate_scores(model.scores[[row]])[0] if data.is_recommendable[row] else missing
        return model.scores[row], model.type_scores[row], probabilities
    fit = context.scoring.score_unseen_mirna(resolved.mirna)
    if fit is None or fit.type_scores is None:
        return missing, np.full((data.shape[1], len(data.types)), np.nan), missing
    return fit.scores[0], fit.type_scores[0], missing


def _pad_diseases(values: np.ndarray, data: Dataset) -> np.ndarray:
    """Return `values` with NaN for each disease of `data` that only untrained findings have."""
    return np.concatenate([values, np.full((data.shape[1] - len(values), *values.shape[1:]), np.nan, values.dtype)])


def _describe_unscored(context: QueryContext, resolved: ResolvedMirna, scores: np.ndarray) -> Note:
    if resolved.row is None and np.isfinite(scores).any():
        return UNSEEN_MIRNA_NOTE
    cause = "it is not a present human miRNA of miRBase, or could not be checked"
    if resolved.mirna.status == "resolved":
        cause = f"{context.model.model_name} needs evidence, which the model `default` does not"
    return Note("forecast.unscored", t"It is unscored: {cause}.")
