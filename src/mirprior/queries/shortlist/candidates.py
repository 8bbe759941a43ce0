"""The candidate table that the shortlist's rule reads: a row for each input row, or for each miRNA."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mirprior.base.statistics import adjust_p_values
from mirprior.biology.expression import ExpressionSummary
from mirprior.biology.lookup import Biology
from mirprior.biology.orthologues import Orthologues
from mirprior.biology.patients import get_agreeing_fraction, get_overall_status
from mirprior.names.mirbase import Mirna
from mirprior.queries.evidence.arm_papers import Literature
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.evidence.types import CIRCULATION
from mirprior.queries.inputs.identity import HUMAN, Identity
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.queries.inputs.reagents import Reagent, identify_hairpin, select_reagent
from mirprior.queries.shortlist.arms import add_molecule_columns
from mirprior.tables.results import Results

_MIN_LARGE_P = 0.25
_MIN_LARGE_P_FRACTION = 0.02
"""A complete table has many rows with a large p-value. With fewer, its other rows were removed."""


class _Candidate(NamedTuple):
    """A row of the table that `rule` documents. The defaults are for a row that names no miRNA."""

    mirna: str = ""
    row: int = 0
    reagent: Reagent | None = None
    patients: str = "not measured"
    agreeing_fraction: float = 0
    patient_rpm: float = np.nan
    max_rpm: float = np.nan
    atlas_blood_rpm: float = np.nan
    blood_paper_count: int = 0
    marker_paper_count: int = 0
    in_mirgenedb: bool = False


def tabulate_all_mirnas(view: DiseaseView, biology: Biology, literature: Literature) -> pd.DataFrame:
    """Return a row for each current miRNA. Its expression in patients, if measured, overrides that in the atlases."""
    identities = {mirna: identify_hairpin(mirna, biology) for mirna in view.mirnas if mirna.status == "resolved"}
    rows = [_build_candidate(mirna, identity, view, biology, literature) for mirna, identity in identities.items()]
    table = add_molecule_columns(_tabulate_candidates(rows, view))
    return table.assign(max_rpm=table["patient_rpm"].fillna(table["max_rpm"]), direction=0, arm_is_assumed=False)


def tabulate_input(mirna_list: MirnaList, view: DiseaseView, biology: Biology, literature: Literature) -> pd.DataFrame:
    is_known, labels, results = view.sort_keys["known"], mirna_list.labels, mirna_list.results
    by_label = {}
    for label, members in mirna_list.members.items():
        current = [mirna for mirna in members if mirna.status == "resolved"]
        # A probe for several miRNAs is not new if any of them is known.
        mirna = max(current, key=lambda member: is_known[view.row_by_name[member.name]], default=None)
        if mirna:
            by_label[label] = _build_candidate(mirna, mirna_list.get_identity(label, mirna), view, biology, literature)
    table = _tabulate_candidates([by_label.get(label, _Candidate()) for label in labels], view)

    table["max_rpm"] = np.fmax(table["max_rpm"], table["patient_rpm"])
    table["input"] = labels
    table["direction"] = results.direction
    table["is_unverified"] = [any(mirna.status == "unknown" for mirna in mirna_list.members[label]) for label in labels]
    table["is_cross_species"] = _find_cross_species_rows(table, mirna_list.species)
    table["table_species"] = mirna_list.species
    table["sequence_count"] = [_count_sequences(mirna_list.identities[label]) for label in labels]
    if results.log2_fold_change is not None:
        table["log2_fold_change"] = results.log2_fold_change
    if results.p_value is not None:
        if has_only_hits(results):
            table["tested_p"] = table["p_value"] = results.p_value
        else:
            table["tested_p"] = results.p_value if results.p_is_adjusted else adjust_p_values(results.p_value)
            table["adjusted_p"] = table["tested_p"]
    if results.abundance is not None:
        table["abundance"] = results.abundance
    return add_molecule_columns(table)


def _find_cross_species_rows(table: pd.DataFrame, species: str) -> list[bool]:
    """Return whether each row of a rodent's table is a human probe that is not to be ordered.

    A table that has one miRNA in both species is from a multi-species array. A human probe then stays only if the
    rodent has the same sequence and no probe for it, since rodent panels use human names for conserved miRNAs.
    """
    keys = [
        (reagent.identity.species, mirna, reagent.arm) if reagent else ("", "", "")
        for reagent, mirna in zip(table["reagent"], table["mirna"], strict=True)
    ]
    measured = set(keys)
    is_replaced = [code == HUMAN != species and (species, mirna, arm) in measured for code, mirna, arm in keys]
    if not any(is_replaced):
        return is_replaced
    matures = (orthology.mature for orthology in Orthologues().by_accession.values())
    sequences = {mature.sequence for mature in matures if mature.name.startswith(species)}
    return [
        replaced or (code == HUMAN and not (reagent.mature and reagent.mature.sequence in sequences))
        for replaced, (code, _, _), reagent in zip(is_replaced, keys, table["reagent"], strict=True)
    ]


def _count_sequences(identities: list[Identity]) -> int:
    return len({identity.mature.sequence if identity.mature else identity.match.name for identity in identities})


def has_only_hits(results: Results) -> bool:
    """Return whether the p-values are raw and the table was filtered, so that the number of tests is unknown."""
    if results.p_value is None or results.p_is_adjusted:
        return False
    return bool((results.p_value > _MIN_LARGE_P).sum() < _MIN_LARGE_P_FRACTION * np.isfinite(results.p_value).sum())


def _build_candidate(
    mirna: Mirna, identity: Identity, view: DiseaseView, biology: Biology, literature: Literature
) -> _Candidate:
    """Return the row of `mirna`. If `identity` has no arm, that of the pair's papers is used, or the dominant one."""
    preferred_arm = literature.find_majority_arm(mirna) if len(identity.mature_match.candidates) > 1 else ""
    reagent = select_reagent(identity, biology, preferred_arm)
    expression = biology.expression.get_summary(reagent.human) if reagent.human else ExpressionSummary()
    patients = biology.get_measurements(mirna.key)
    arm, is_marker_query = reagent.arm, view.evidence_type == CIRCULATION
    return _Candidate(
        mirna=mirna.name,
        row=view.row_by_name[mirna.name],
        reagent=reagent,
        patients=get_overall_status(patients),
        agreeing_fraction=get_agreeing_fraction(patients),
        patient_rpm=max((measurement.max_median_rpm for measurement in patients), default=np.nan),
        max_rpm=expression.max_rpm,
        atlas_blood_rpm=expression.blood_rpm,
        blood_paper_count=len(literature.get_blood_papers(mirna).list_pmids(arm)),
        marker_paper_count=len(literature.get_requested_papers(mirna).list_pmids(arm)) if is_marker_query else 0,
        in_mirgenedb=biology.is_in_mirgenedb(mirna.key),
    )


def _tabulate_candidates(candidates: list[_Candidate], view: DiseaseView) -> pd.DataFrame:
    """Return `candidates` with their scores. As in `rank`, only evidence of a requested type makes a pair known."""
    table = pd.DataFrame(candidates, columns=_Candidate._fields)
    rows = table["row"].to_numpy(int)
    is_known, scores = view.sort_keys["known"][rows], view.sort_keys["score"][rows]
    return table.assign(is_known=is_known, has_other_evidence=view.is_known[rows] & ~is_known, score=scores)
