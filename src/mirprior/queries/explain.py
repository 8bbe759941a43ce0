"""The papers and the biology of one pair, and the reasons for its score."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.biology.lookup import Biology
from mirprior.calibration.validation import compute_ranks
from mirprior.data.evidence import Evidence
from mirprior.models.interface import Reason
from mirprior.names.mirbase import Mirna
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import ExplainQuery
from mirprior.queries.evidence.arm_papers import Literature
from mirprior.queries.evidence.biology_rows import MoleculeSummary, summarise_molecule
from mirprior.queries.evidence.disease_view import DiseaseView, Novelty
from mirprior.queries.evidence.mentions import tabulate_mentions
from mirprior.queries.evidence.papers import (
    PAPER_COLUMNS,
    get_pair_evidence,
    summarise_papers,
    tabulate_family_papers,
    tabulate_papers,
)
from mirprior.queries.evidence.pubmed_links import build_search_urls
from mirprior.queries.inputs.identity import resolve_subject

_MAX_NAMED_REASONS = 8
_MAX_PAPERS_PER_REASON = 3
_PAIR_COLUMNS = ["mirna", "disease", "known", "rank", "score", "probability"]
_REASON_COLUMNS = ["kind", "reason", "contribution"]
_LAST_COLUMNS = ["pubmed_search", "mature", "mature_accession"]
_COLUMNS = list(
    dict.fromkeys(["section", *_PAIR_COLUMNS, *_REASON_COLUMNS, "total", "topic", *PAPER_COLUMNS, *_LAST_COLUMNS])
)
_SUMMARY_COLUMNS = [name for name in _COLUMNS if name not in ("pmid", "reported_as", *_LAST_COLUMNS)]
_DTYPES = dict.fromkeys(["known", "causal", "retracted"], "boolean") | dict.fromkeys(["rank", "pmid", "year"], "Int64")


class Explanation(NamedTuple):
    table: pd.DataFrame
    """In the sections `pair`, `paper`, `family paper`, `mention`, `biology`, `indirect paper`, `reason` and `total`."""
    novelty: Novelty
    molecule: MoleculeSummary


def run_explain(context: QueryContext, query: ExplainQuery) -> pd.DataFrame:
    return explain_pair(context, query).table


def explain_pair(context: QueryContext, query: ExplainQuery) -> Explanation:
    (mirna, _), identity = resolve_subject(query.mirna, context.index)
    view = DiseaseView(context, query.disease, [mirna], query.type)
    pair, evidence = _get_pair_row(view, mirna, query), get_pair_evidence(view, mirna)
    is_ranked = pair["rank"].notna().item()
    reasons = _summarise_reasons(view, mirna) if is_ranked else []
    biology = Biology(view.disease)
    molecule = summarise_molecule(mirna, identity, biology, Literature(view).find_majority_arm(mirna))
    if mature := molecule.reagent.mature:
        pair = pair.assign(mature=mature.name, mature_accession=mature.accession)
    statements = [(statement.topic, statement.sentence, statement.source) for statement in molecule.statements]
    # The total has a separate column, so that `contribution` can still be summed.
    total = [("the contributions together, in log odds", _sum_contributions(reasons))] if reasons else []
    sections = {
        "pair": pair,
        "paper": tabulate_papers(view.data, evidence),
        "family paper": tabulate_family_papers(view, mirna),
        "mention": tabulate_mentions(view.data, view.disease, mirna.key, evidence.pmid),
        "biology": pd.DataFrame(statements, columns=["topic", "sentence", "source"]),
        "indirect paper": _tabulate_indirect_papers(view, mirna, reasons),
        "reason": pd.DataFrame(reasons, columns=_REASON_COLUMNS),
        "total": pd.DataFrame(total, columns=["reason", "total"]),
    }
    table = pd.concat([rows.assign(section=name) for name, rows in sections.items() if len(rows)], ignore_index=True)
    table = table.reindex(columns=_COLUMNS).astype(_DTYPES).assign(**view.provenance_columns)

    notes = [view.describe_alternatives(), *summarise_papers(view, mirna), *biology.get_notes()]
    if is_ranked:
        notes += [_describe_reasons(view, reasons), *view.list_notes(), context.model.weights.note]
    else:
        notes += [None if pair["known"].item() else _describe_unranked(context, mirna), *view.data_notes]
    notes.append(Note("link.pubmed_search", t"Search PubMed: {pair['pubmed_search'].item()}"))
    by_type = f", by {view.evidence_type}" if view.evidence_type else ""
    title = context.format_title(f"{mirna.name} and {view.heading}{by_type}")
    provenance = view.provenance | {"mirna": mirna.name}
    table = attach_metadata(
        table, "explain", title, notes, _SUMMARY_COLUMNS, provenance, detail_columns=["pubmed_search"]
    )
    return Explanation(table, view.get_novelty(mirna), molecule)


def _get_pair_row(view: DiseaseView, mirna: Mirna, query: ExplainQuery) -> pd.DataFrame:
    table, row = view.table, view.row_by_name[mirna.name]
    pair = table.iloc[[row]][["mirna", "known", "rank", "score", "probability", "type"]]
    is_ranked = pair["rank"].notna().item()
    if is_ranked and query.order == "specific":
        is_candidate = table["rank"].notna().to_numpy() & (np.arange(len(table)) < view.fitted_count)
        pair = pair.assign(rank=compute_ranks(table["specific"].to_numpy(), is_candidate)[row])
    if not is_ranked and not pair["known"].item():
        pair = pair.assign(score=np.nan, probability=np.nan, type="")
    return pair.assign(
        disease=view.disease.name, pubmed_search=build_search_urls([mirna.name], view.disease.name, view.index)
    )


def _sum_contributions(reasons: list[Reason]) -> float:
    return sum(reason.contribution for reason in reasons)


def _summarise_reasons(view: DiseaseView, mirna: Mirna) -> list[Reason]:
    """Return popularity, the strongest neighbours by name, and the remainder. They sum to the pair's score."""
    all_reasons = view.context.scoring.get_reasons(mirna, view.resolved)
    if not all_reasons:
        return []
    neighbours = [reason for reason in all_reasons if reason.kind in ("disease", "mirna")]
    reasons = [all_reasons[0], *neighbours[:_MAX_NAMED_REASONS]]
    if weaker := neighbours[_MAX_NAMED_REASONS:]:
        reasons.append(Reason("other", f"{len(weaker)} weaker neighbours", _sum_contributions(weaker)))
    reasons += [reason for reason in all_reasons if reason.kind == "other"]
    if view.context.model.weights.is_refitted:
        residual = view.forecast.scores[view.row_by_name[mirna.name]] - _sum_contributions(reasons)
        reasons.append(Reason("other", "the saved score less that of the new fit", residual))
    return reasons


def _describe_reasons(view: DiseaseView, reasons: list[Reason]) -> Note:
    model_name, log_odds = view.context.model.model_name, _sum_contributions(reasons)
    if not reasons:
        return Note("forecast.no_reasons", t"{model_name} gives no reasons; the model `default` does.")
    text = t"Contributions are log odds, and add up to the model's score, which is then calibrated to the probability."
    if view.evidence_type:
        text = (
            t"Contributions add up to the pair's log odds, {log_odds:.1f}. The score is the chance that they give, "
            t"times the chance that a report is of the type {view.evidence_type}. Calibration gives the probability."
        )
    return Note("forecast.reasons", text)


def _describe_unranked(context: QueryContext, mirna: Mirna) -> Note:
    text = t"{mirna.name} is not a present human miRNA of miRBase, or could not be checked, so it is never recommended."
    if mirna.status == "resolved":
        text = t"{context.model.model_name} cannot score a miRNA that has no evidence; the model `default` can."
    return Note("forecast.unscored", text)


def _tabulate_indirect_papers(view: DiseaseView, mirna: Mirna, reasons: list[Reason]) -> pd.DataFrame:
    """Return all papers on a direct parent, and the latest few that support each of `reasons`."""
    row = view.row_by_name[mirna.name]
    parts = [tabulate_papers(view.data, view.indirect.take(view.indirect.mirna == row))]
    for reason in reasons:
        if (evidence := _find_supporting_evidence(view, reason, row)) is not None:
            parts.append(tabulate_papers(view.data, evidence)[:_MAX_PAPERS_PER_REASON])
    return pd.concat(parts).drop_duplicates()


def _find_supporting_evidence(view: DiseaseView, reason: Reason, row: int) -> Evidence | None:
    data, records = view.data, view.data.records
    if reason.kind == "disease" and reason.name in data.diseases:
        return records.take((records.mirna == row) & (records.disease == data.diseases.index(reason.name)))
    return view.direct.take(view.direct.mirna == view.row_by_name[reason.name]) if reason.kind == "mirna" else None
