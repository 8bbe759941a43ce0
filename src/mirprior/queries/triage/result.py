"""A user's list or results table, with the evidence and forecast for each row."""

import numpy as np
import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.base.text import format_count
from mirprior.data.evidence import Evidence
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import TriageQuery
from mirprior.queries.evidence import direction
from mirprior.queries.evidence.disease_evidence import PAPER_COUNTS
from mirprior.queries.evidence.disease_view import STATUSES, DiseaseView
from mirprior.queries.evidence.pubmed_links import build_search_urls
from mirprior.queries.inputs.contrast import warn_if_reversed
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.queries.triage.filters import filter_rows

_COUNT_COLUMNS = [*PAPER_COUNTS, "mined_papers", "mentions"]
_FORECAST_COLUMNS = ["rank", "score", "probability", "type", "likely_types", "known_types"]
_MAX_NAMED_DISEASES = 5


def run_triage(context: QueryContext, query: TriageQuery) -> pd.DataFrame:
    table = triage_list(context, query, MirnaList(query.source, context.index, query))
    return filter_rows(table, query, context.index).reset_index(drop=True)


def triage_list(context: QueryContext, query: TriageQuery, mirna_list: MirnaList) -> pd.DataFrame:
    """Return every row of `mirna_list`, in order, with the user's columns first. No filter of `query` is applied."""
    results = mirna_list.results
    view = DiseaseView(context, query.disease, mirna_list.mirnas)
    added = _tabulate_rows(mirna_list, view, query.sample)
    significant = mirna_list.is_significant(query.alpha)
    added["agreement"] = _compare_directions(added, results.direction, significant, query.sample)
    added["log2_fold_change"] = np.nan if results.log2_fold_change is None else results.log2_fold_change
    added["p_value_used"] = np.nan if results.p_value is None else results.p_value
    added["significant"] = significant
    names = pd.DataFrame([_get_name_columns(mirna_list, label) for label in mirna_list.labels])
    added.insert(0, "resolved_mirna", names.pop("resolved_mirna"))
    added = pd.concat([added, names], axis=1).assign(disease=view.disease.name, **view.provenance_columns)
    user_table = results.user_columns
    added_names = {name: _make_unique(name, user_table.columns) for name in added.columns}

    agreement = added["agreement"].map({"agrees": 1, "disagrees": -1}).fillna(0).to_numpy()
    reference, counts = "the papers on this disease", added["status"].value_counts().to_dict()
    by_status = ", ".join(f"{counts[status]:,} {status}" for status in (*STATUSES, "unresolved") if status in counts)
    notes = [
        warn_if_reversed(added["resolved_mirna"], agreement, np.ones(len(added)), reference, query.reverse),
        Note("triage.statuses", t"{format_count(len(added), 'row')}: {by_status}.", counts=counts),
        *mirna_list.notes,
    ]
    if renamed := ", ".join(unique for name, unique in added_names.items() if name != unique):
        text = t"Your table has columns named like added ones, so these were added as: {renamed}."
        notes.append(Note("triage.renamed_columns", text))
    return attach_metadata(
        pd.concat([user_table, added.rename(columns=added_names)], axis=1),
        "triage",
        context.format_title(f"{mirna_list.name} against {view.heading}"),
        [*notes, *view.list_notes()],
        [*user_table.columns, *(added_names[name] for name in _list_summary_columns(mirna_list, added))],
        view.provenance | {"input": mirna_list.name},
        added_columns=added_names,
        alpha=query.alpha,
        p_is_adjusted=results.p_is_adjusted,
        detail_columns=[added_names["finding"], added_names["pubmed_search"]],
    )


def _make_unique(name: str, existing: pd.Index) -> str:
    while name in existing:
        name = f"mirprior_{name}"
    return name


def _list_summary_columns(mirna_list: MirnaList, added: pd.DataFrame) -> list[str]:
    is_shown = {
        **dict.fromkeys(["resolved_mirna", "status", "rank", "probability", "type", "papers"], True),
        **{name: name in added and added[name].any() for name in _COUNT_COLUMNS[1:]},
        "log2_fold_change": mirna_list.results.log2_fold_change is not None,
        "significant": mirna_list.results.p_value is not None,
        "direction_papers": True,
        "agreement": mirna_list.results.direction.any(),
        "note": True,
    }
    return list(filter(is_shown.get, is_shown))


def _tabulate_rows(mirna_list: MirnaList, view: DiseaseView, sample: str) -> pd.DataFrame:
    """Return the added columns for each row. A probe for several miRNAs takes those of the best documented one."""
    by_mirna = _tabulate_mirnas(view, sample)
    keys = by_mirna[["status", "papers", "rank"]].assign(status=by_mirna["status"].map(STATUSES.index))
    priorities = keys.sort_values(list(keys), ascending=[True, False, True]).index.argsort()
    row_by_label = {
        label: min((view.row_by_name[mirna.name] for mirna in members), key=priorities.__getitem__, default=-1)
        for label, members in mirna_list.members.items()
    }
    by_row = by_mirna.reindex([row_by_label[label] for label in mirna_list.labels]).reset_index(drop=True)
    by_row["status"] = by_row["status"].fillna("unresolved")
    return by_row.fillna(dict.fromkeys(by_row.select_dtypes(exclude="number").columns, ""))


def _tabulate_mirnas(view: DiseaseView, sample: str) -> pd.DataFrame:
    count_columns = [name for name in _COUNT_COLUMNS if name in view.table]
    table = view.table[[*_FORECAST_COLUMNS, *count_columns, *(f"p_{name}" for name in view.data.types)]]
    table = table.astype(dict.fromkeys(count_columns, "Int64"))
    has_no_forecast = table["rank"].isna().to_numpy() & ~view.is_known
    table.loc[has_no_forecast, table.select_dtypes(float).columns] = np.nan
    table.loc[has_no_forecast, ["type", "likely_types"]] = ""
    table.insert(0, "status", view.statuses)

    evidence = Evidence.concatenate([view.direct, view.indirect.take(~view.is_known[view.indirect.mirna])])
    counts = direction.count_directions(evidence, evidence.mirna, len(view.mirnas), view.data.types)
    return table.assign(
        finding=_describe_findings(view, evidence),
        reported_direction=direction.get_majority_direction(counts, sample),
        direction_papers=direction.format_directions(counts),
        **{name: counts[name].astype("Int64") for name in direction.COUNT_COLUMNS},
        pubmed_search=build_search_urls(view.names, view.disease.name, view.index),
    )


def _describe_findings(view: DiseaseView, evidence: Evidence) -> list[str]:
    """Return for each miRNA whether the data has the pair, and which other diseases its papers are annotated with."""
    data, others = view.data, evidence.take(evidence.disease != view.resolved.column)
    diseases_by_row: dict[int, list[str]] = {}
    for row, column in pd.Series(zip(others.mirna, others.disease, strict=True), dtype=object).value_counts().index:
        diseases_by_row.setdefault(row, []).append(data.diseases[column])

    findings = []
    for row, is_known in enumerate(view.is_known):
        finding = f"in {data.name}" if is_known else f"not in {data.name}"
        if diseases := diseases_by_row.get(row):
            relation = "narrower diseases" if is_known else "indirect evidence"
            finding += f"; {relation}: {'; '.join(diseases[:_MAX_NAMED_DISEASES])}"
            if len(diseases) > _MAX_NAMED_DISEASES:
                finding += f"; and {len(diseases) - _MAX_NAMED_DISEASES} more"
        findings.append(finding)
    return findings


def _compare_directions(
    added: pd.DataFrame, signs: np.ndarray, significant: pd.arrays.BooleanArray, sample: str
) -> np.ndarray:
    reported = added["reported_direction"].to_numpy()
    # With "auto" the user's sample is unknown, so papers on blood alone neither agree nor disagree.
    counts = added[list(direction.COUNT_COLUMNS)].fillna(0).astype(int)
    is_from_blood = direction.is_blood_only(counts) & (sample == "auto")
    observed = np.array(["", "up", "down"], object)[signs]
    cases = {
        "unknown": (reported == "") | (observed == ""),
        "not significant": ~significant.to_numpy(bool, na_value=True),
        "mixed": reported == "mixed",
        "same way in blood papers": is_from_blood & (reported == observed),
        "other way in blood papers": is_from_blood,
        "agrees": reported == observed,
    }
    return np.select(list(cases.values()), list(cases), "disagrees")


def _get_name_columns(mirna_list: MirnaList, label: str) -> dict[str, str]:
    identities = mirna_list.identities[label]
    matches = [identity.match for identity in identities]
    matures = dict.fromkeys(identity.mature for identity in identities if identity.mature)
    return {
        "resolved_mirna": "; ".join(mirna.name for mirna in mirna_list.members[label]),
        "accession": ";".join(match.id for match in matches if match.id),
        "arm": "; ".join(dict.fromkeys(match.arm for match in matches if match.arm)),
        "mature": "; ".join(mature.name for mature in matures),
        "mature_accession": "; ".join(mature.accession for mature in matures),
        "note": mirna_list.describe_label(label),
    }
