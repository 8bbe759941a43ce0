"""The result of a shortlist: the miRNAs that pass the rule, each with its biology and its reagent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mirprior.base.result import attach_metadata
from mirprior.biology import formatting
from mirprior.biology.availability import ensure_available
from mirprior.biology.cohorts import CohortSelection
from mirprior.biology.lookup import Biology, BiologyRecord
from mirprior.biology.orthologues import RODENTS
from mirprior.biology.patients import select_primary_measurement
from mirprior.queries.context import QueryContext
from mirprior.queries.definitions import ShortlistQuery
from mirprior.queries.evidence.arm_papers import Literature
from mirprior.queries.evidence.biology_rows import describe_similarity, get_biology_record
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.evidence.pubmed_links import build_search_urls
from mirprior.queries.inputs.identity import HUMAN, SPECIES_NAMES
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.queries.inputs.reagents import Reagent, find_identical_matures
from mirprior.queries.shortlist.arms import find_opposed_arm
from mirprior.queries.shortlist.candidates import tabulate_all_mirnas, tabulate_input
from mirprior.queries.shortlist.notes import describe_mined_exclusions, describe_selection, describe_table
from mirprior.queries.shortlist.novelty import describe_novelty
from mirprior.queries.shortlist.rule import apply_rule
from mirprior.queries.shortlist.why import format_why, list_caveats
from mirprior.sources.reference import mirbase

COLUMNS = [
    "rank", "mirna", "mature", "status", "log2_fold_change", "adjusted_p", "patient_log2_fold_change", "mouse",
    "targets", "why", "input", "abundance", "agreement", "patients", "patient_cohort", "patient_adjusted_p", "tumours",
    "normals", "tumour_rpm", "highest_rpm", "highest_in", "blood_rpm", "mirgenedb", "rat", "disease_targets",
    "probability", "papers", "indirect_papers", "family_papers", "pmids", "species", "arm", "arm_role",
    "mature_accession", "sequence", "human_mature", "pubmed_search", "same_sequence", "p_value", "order_note",
]  # fmt: skip
_FLOAT_COLUMNS = [
    "log2_fold_change", "adjusted_p", "abundance", "patient_log2_fold_change", "patient_adjusted_p", "tumour_rpm",
    "highest_rpm", "blood_rpm", "probability", "p_value",
]  # fmt: skip
_DTYPES = dict.fromkeys(_FLOAT_COLUMNS, float) | {"tumours": "Int64", "normals": "Int64", "mirgenedb": "boolean"}
_SUMMARY_COLUMNS = [
    "rank", "mature", "status", "log2_fold_change", "adjusted_p", "p_value", "patient_log2_fold_change", "mouse", "why",
]  # fmt: skip
_MAX_PMIDS = 5


def run_shortlist(context: QueryContext, query: ShortlistQuery) -> pd.DataFrame:
    return build_shortlist(context, query, read_candidates(context, query))


def read_candidates(context: QueryContext, query: ShortlistQuery) -> MirnaList | None:
    ensure_available(mirbase.SOURCE)  # The labels are resolved with it.
    if query.source is None:
        return None
    return MirnaList(query.source, context.index, query).require_mapping().require_species().require_one_contrast()


def build_shortlist(
    context: QueryContext, query: ShortlistQuery, mirna_list: MirnaList | None, cohorts: CohortSelection | None = None
) -> pd.DataFrame:
    """Select from `mirna_list`, or from all miRNAs. `cohorts` replaces the disease's, so that one can be held out."""
    requested = mirna_list.mirnas if mirna_list else context.model.index.unseen_mirnas
    view = DiseaseView(context, query.disease, requested, query.type)
    biology, literature = Biology(view.disease, cohorts), Literature(view)
    if mirna_list:
        candidates = tabulate_input(mirna_list, view, biology, literature)
    else:
        candidates = tabulate_all_mirnas(view, biology, literature)
    passed, steps = apply_rule(candidates, query)

    rows = []
    for candidate in passed[: query.top].to_dict("records"):
        candidate["opposed_arm"] = find_opposed_arm(candidate, candidates, query.alpha)
        rows.append(_build_row(candidate, view, biology, literature))
    table = pd.DataFrame(rows, columns=COLUMNS).astype(_DTYPES)
    table = table.assign(
        rank=np.arange(1, len(table) + 1),
        pubmed_search=build_search_urls(table["mirna"], view.disease.name, view.index),
        disease=view.disease.name,
        disease_id=view.disease.mesh_id,
        **view.provenance_columns,
    )
    notes = [
        *describe_selection(candidates, passed, steps, view, query),
        *(describe_table(mirna_list, candidates, view, query) if mirna_list else ()),
        None if view.support_count else view.describe_basis("warning"),
        describe_mined_exclusions(candidates, view, query),
        *biology.get_notes(),
        *view.data_notes,
    ]
    origin = f" from {mirna_list.name}" if mirna_list else ""
    return attach_metadata(
        table,
        "shortlist",
        context.format_title(f"Shortlist{origin} for {view.heading}"),
        notes,
        _list_summary_columns(table),
        view.provenance | {"input": mirna_list.name if mirna_list else ""},
        filter_steps=[step._asdict() for step in steps],
    )


def _list_summary_columns(table: pd.DataFrame) -> list[str]:
    """Return the non-empty `_SUMMARY_COLUMNS`, with `mirna` if a row has no mature miRNA to identify it."""
    if table.empty:
        return [name for name in _SUMMARY_COLUMNS if name != "p_value"]
    columns = [name for name in _SUMMARY_COLUMNS if (table[name].notna() & (table[name] != "")).any()]
    if (table["mature"] == "").any():
        columns.insert(1, "mirna")
    return columns


def _build_row(candidate: Mapping[str, Any], view: DiseaseView, biology: Biology, literature: Literature) -> dict:
    mirna = view.mirnas[candidate["row"]]
    reagent: Reagent = candidate["reagent"]
    record = get_biology_record(reagent, biology)
    novelty, papers = describe_novelty(mirna, reagent, view, literature)
    row = {
        **dict.fromkeys(COLUMNS, ""),
        **dict.fromkeys(_DTYPES, np.nan),
        **candidate,
        **view.table.iloc[candidate["row"]][["probability", "papers", "indirect_papers", "family_papers"]],
        "status": view.statuses[candidate["row"]],
        "pmids": "; ".join(map(str, papers.list_pmids(reagent.arm)[:_MAX_PMIDS])),
        **(_get_biology_columns(record) if record else {}),
        **_get_reagent_columns(reagent),
    }
    row["order_note"] = "; ".join(list_caveats(row))
    return row | {"why": format_why(row, record, novelty, view.evidence_type, biology.unsampled_organ)}


def _get_biology_columns(record: BiologyRecord) -> dict[str, Any]:
    columns = {
        **{RODENTS[species]: formatting.format_orthologue(record, species) for species in record.rodent_matures},
        "targets": "; ".join(target.gene for target in record.targets),
        "disease_targets": "; ".join(target.gene for target in record.targets if target.disease_term),
        "arm_role": record.arm_role,
        "blood_rpm": record.blood_rpm,
        "mirgenedb": None if record.mirgenedb_genes is None else bool(record.mirgenedb_genes),
    }
    if record.levels:
        columns |= {"highest_rpm": record.levels[0].rpm, "highest_in": record.levels[0].tissue}
    if measurement := select_primary_measurement(record.measurements):
        columns |= {
            "patient_cohort": f"TCGA-{measurement.cohort.code}",
            "tumours": measurement.tumour_count,
            "normals": measurement.normal_count,
            "tumour_rpm": measurement.tumour_median_rpm,
        }
        if measurement.status != "too low":  # A ratio of very low counts is noise.
            columns["patient_log2_fold_change"] = measurement.log2_fold_change
            columns["patient_adjusted_p"] = measurement.adjusted_p
    return columns


def _get_reagent_columns(reagent: Reagent) -> dict[str, str]:
    identity, mature, human = reagent
    species = SPECIES_NAMES[identity.species]
    columns = {"species": species, "human_mature": human.name if human else "", "arm": reagent.arm}
    if mature:
        columns |= {"mature": mature.name, "mature_accession": mature.accession, "sequence": mature.sequence}
        columns["same_sequence"] = "; ".join(find_identical_matures(mature))
        if identity.species != HUMAN:
            columns[species] = f"{mature.name} ({describe_similarity(reagent)})"
    return columns
