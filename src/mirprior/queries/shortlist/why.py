"""The `why` column: one sentence with the reasons that a miRNA is on the shortlist."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mirprior.base.text import format_count, join_phrases
from mirprior.biology import formatting
from mirprior.biology.expression import MIN_BLOOD_RPM, MIN_EXPRESSED_RPM
from mirprior.biology.lookup import BiologyRecord
from mirprior.biology.patients import Measurement, select_primary_measurement
from mirprior.queries.evidence.biology_rows import describe_similarity
from mirprior.queries.evidence.types import CIRCULATION
from mirprior.queries.inputs.identity import HUMAN, SPECIES_NAMES
from mirprior.queries.inputs.reagents import Reagent

_MAX_NAMED_TARGETS = 3
_MAX_QUOTED_COHORTS = 3
"""With more further cohorts, only the direction of each is given."""
_STATUS_PHRASES = {
    "up": "higher",
    "down": "lower",
    "unchanged": "not clearly changed",
    "too low": "too scarce to compare",
}


def format_why(
    row: Mapping[str, Any], record: BiologyRecord | None, novelty: str, evidence_type: str | None, unsampled_organ: str
) -> str:
    """Return the sentence for a result `row` with its candidate columns. Only the user's result can be non-human."""
    reagent: Reagent = row["reagent"]
    subject = _describe_subject(row)
    input_result = _describe_input_result(row) + _describe_opposed_arm(row)
    clauses = [novelty]
    if record:
        is_marker = evidence_type == CIRCULATION
        expression = _describe_blood(row, record) if is_marker else _describe_expression(record, unsampled_organ)
        validity = "is not listed as a real miRNA by MirGeneDB" if record.mirgenedb_genes == [] else ""
        clauses = [_describe_patients(row, record), expression, _describe_targets(record), validity, novelty]
    if row["species"] == "human":
        return f"{subject} {_join_clauses([input_result, *clauses])}."

    orthologue = row["human_mature"] or row["mirna"]
    if reagent.mature:
        orthologue += f" ({describe_similarity(reagent)})"
    if not input_result:
        return f"The human orthologue of {subject}, {orthologue}, {_join_clauses(clauses)}."
    return f"{subject} {input_result}. Its human orthologue, {orthologue}, {_join_clauses(clauses)}."


def list_caveats(row: Mapping[str, Any]) -> list[str]:
    """Return each way in which the molecule to order is not simply the one that the user's label names."""
    mature, identity = row["mature"], row["reagent"].identity
    if not mature:
        return [f"no sequence: {identity.mature_match.note}"] if identity.mature_match.is_exact else []
    caveats = []
    if (species := row.get("table_species", HUMAN)) != identity.species:
        caveats.append(f"the human {mature}, in a {SPECIES_NAMES[species]} table")
    if row.get("sequence_count", 1) > 1:
        caveats.append(f"one measurement of {row['sequence_count']} sequences, of which {mature} is given")
    if identity.is_isomir or identity.mature_match.is_isomir:
        caveats.append(f"an isomiR of {mature}, whose canonical sequence is given")
    if row["arm_is_assumed"]:
        caveats.append(f"{'genomic copy' if identity.mature_match.arm else 'arm'} assumed: {mature}")
        if not identity.mature_match.arm and identity.mature_match.note:
            caveats.append(identity.mature_match.note)
    return caveats


def _describe_subject(row: Mapping[str, Any]) -> str:
    remarks = list_caveats(row)
    subject = row["mature"] if row["mature"] and not remarks else row["input"] or row["mirna"]
    if row["same_sequence"]:
        remarks.append(f"the same sequence as {join_phrases(row['same_sequence'].split('; '))}")
    return f"{subject} ({'; '.join(remarks)})" if remarks else subject


def _join_clauses(clauses: Sequence[str]) -> str:
    non_empty = [clause for clause in clauses if clause]
    if len(non_empty) > 1:
        non_empty[-1] = f"and {non_empty[-1]}"
    return "; ".join(non_empty)


def _describe_input_result(row: Mapping[str, Any]) -> str:
    remarks = [_describe_p(row)]
    if row["agreeing_row_count"] < row["row_count"]:
        remarks.append(f"changed so in {row['agreeing_row_count']} of its {row['row_count']} rows")
    details = f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""
    if np.isfinite(row["log2_fold_change"]):
        return f"is {formatting.format_fold_change(row['log2_fold_change'])} in our data{details}"
    if row["direction"]:
        return f"is {'higher' if row['direction'] > 0 else 'lower'} in our data{details}"
    return f"differs in our data{details}" if details else ""


def _describe_p(row: Mapping[str, Any]) -> str:
    for column, adjective in (("adjusted_p", "adjusted"), ("p_value", "unadjusted")):
        if not np.isnan(row.get(column, np.nan)):
            return f"{adjective} {formatting.format_p_value(row[column])}"
    return ""


def _describe_opposed_arm(row: Mapping[str, Any]) -> str:
    other = row["opposed_arm"]
    if other is None:
        return ""
    change = "higher" if other["direction"] > 0 else "lower"
    if np.isfinite(other.get("log2_fold_change", np.nan)):
        change = formatting.format_fold_change(other["log2_fold_change"])
    relation = "the related sequence" if other["mature_arm"] == row["mature_arm"] else "the other arm"
    return f", while {relation}, {other['input']}, is {change} ({_describe_p(other)})"


def _describe_patients(row: Mapping[str, Any], record: BiologyRecord) -> str:
    measurement = select_primary_measurement(record.measurements)
    if measurement is None:
        return ""
    clause = _describe_primary_cohort(measurement, row["agreement"])
    if record.arm_role != "dominant" and not record.is_only_mature:  # TCGA counted both arms together.
        clause = f"comes from a hairpin that {clause}"
    others = [other for other in record.measurements if other is not measurement and other.status != "not measured"]
    agreeing = _describe_cohorts([other for other in others if other.status == measurement.status])
    differing = _describe_cohorts([other for other in others if other.status != measurement.status])
    return f"{clause}{agreeing and f', and {agreeing}'}{differing and f', but {differing}'}"


def _describe_cohorts(measurements: Sequence[Measurement]) -> str:
    """Return a phrase such as "2.1-fold higher in TCGA-KIRP and not clearly changed in TCGA-KICH and TCGA-KIRC"."""
    codes: dict[str, list[str]] = {}
    for measurement in measurements:
        result = _STATUS_PHRASES[measurement.status]
        if measurement.status in ("up", "down") and len(measurements) <= _MAX_QUOTED_COHORTS:
            result = formatting.format_fold_change(measurement.log2_fold_change)
        codes.setdefault(result, []).append(f"TCGA-{measurement.cohort.code}")
    return join_phrases([f"{result} in {join_phrases(cohorts)}" for result, cohorts in codes.items()])


def _describe_primary_cohort(measurement: Measurement, agreement: str) -> str:
    tumours = f"TCGA-{measurement.cohort.code} tumours"
    if measurement.status == "not measured":
        rpm = formatting.format_rpm(measurement.tumour_median_rpm)
        return f"has a median of {rpm} reads per million in {measurement.tumour_count} {tumours} (change not measured)"
    if measurement.status == "too low":
        return f"is too scarce in {tumours} to compare"
    statistics = formatting.format_test_statistics(measurement)
    if measurement.status == "unchanged":
        change = formatting.format_inconclusive_change(measurement)
        return f"is not clearly changed in {tumours} ({change}; {statistics})"
    verb = {"agrees": "is also", "disagrees": "is, in contrast,"}.get(agreement, "is")
    change = formatting.format_fold_change(measurement.log2_fold_change)
    return f"{verb} {change} in {tumours} than in normal tissue ({statistics})"


def _describe_blood(row: Mapping[str, Any], record: BiologyRecord) -> str:
    for level in record.levels:
        if level.is_blood and level.rpm >= MIN_BLOOD_RPM:
            return f"is found in {level.tissue} ({formatting.format_rpm(level.rpm)} reads per million, {level.source})"
    if not row["blood_paper_count"]:
        return ""
    clause = f"is reported in blood by {format_count(row['blood_paper_count'], 'paper')} on any disease"
    if np.isnan(record.blood_rpm):
        return clause
    return f"{clause}, though not found in the atlas's typical plasma or serum"


def _describe_expression(record: BiologyRecord, unsampled_organ: str) -> str:
    """Return a clause only if there is no patient data. It omits the top tissue, which is seldom the diseased one."""
    if record.measurements or not record.levels:
        return ""
    count = sum(level.rpm >= MIN_EXPRESSED_RPM for level in record.levels)
    clause = f"is expressed in {count or 'none'} of the {len(record.levels)} cell types and tissues of the atlases"
    return f"{clause}, which have no {unsampled_organ}" if unsampled_organ else clause


def _describe_targets(record: BiologyRecord) -> str:
    genes = [target.gene for target in record.targets]
    if not genes:
        return ""
    if len(genes) > _MAX_NAMED_TARGETS + 1:
        genes[_MAX_NAMED_TARGETS:] = [f"{len(genes) - _MAX_NAMED_TARGETS} other genes"]
    return f"targets {join_phrases(genes)} (miRTarBase)"
