"""Formatting of a `BiologyRecord` as sentences with their sources."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mirprior.base.text import format_examples, join_phrases
from mirprior.biology.expression import MIN_BLOOD_RPM, MIN_EXPRESSED_RPM, ExpressionLevel
from mirprior.biology.lookup import BiologyRecord
from mirprior.biology.orthologues import RODENTS, Orthologues
from mirprior.biology.patients import MIN_LOG2_CHANGE, MIN_MEDIAN_RPM, Measurement
from mirprior.biology.sequences import Similarity, compare_sequences
from mirprior.biology.targets import Target
from mirprior.sources.expression import fantom5, mirmine
from mirprior.sources.reference import disease_genes, mirbase, mirgenedb, mirtarbase

MAX_LISTED_TARGETS = 6
_MAX_LISTED_TISSUES = 2
_MAX_LISTED_PMIDS = 2
_SAMPLE_TYPES = {fantom5.SOURCE.title: "cell types", mirmine.SOURCE.title: "tissues and fluids"}


class Statement(NamedTuple):
    topic: str
    sentence: str
    source: str
    pmids: tuple[int, ...] = ()
    """The distinct PMIDs that `sentence` cites, in order."""


def build_statements(record: BiologyRecord, cohort_titles: Sequence[str] = (), sequence: str = "") -> list[Statement]:
    """Return the statements on `record`. A missing source yields none.

    `cohort_titles` names the cohorts that were read. `sequence` is that of the user's mature miRNA, which may be a
    rodent's with a different seed.
    """
    statements = [_describe_arm(record)]
    for atlas, sample_type in _SAMPLE_TYPES.items():
        if levels := [level for level in record.levels if level.source == atlas]:
            statements.append(Statement("expression", _format_expression(levels, sample_type), atlas))
    statements.append(Statement("blood", _format_blood(record), mirmine.SOURCE.title))
    for measurement in record.measurements:
        statements.append(Statement("patients", format_measurement(measurement), f"TCGA-{measurement.cohort.code}"))
    if record.measurements and record.arm_role == "minor":
        sentence = "TCGA counted both arms together, so its figures are mostly of the other arm."
        statements.append(Statement("patients", sentence, "TCGA"))
    if cohort_titles and not record.measurements:
        sentence = f"Not measured: TCGA's tumour data of 2015 does not include {record.mirna}."
        statements.append(Statement("patients", sentence, ", ".join(cohort_titles)))
    if sequence and compare_sequences(sequence, record.mature.sequence) == Similarity.DIFFERENT_SEED:
        sentence = "None are given: the seed differs from the human one, and so will the targets."
        statements.append(Statement("targets", sentence, mirbase.SOURCE.title))
    elif mirtarbase.SOURCE.is_present:
        statements.append(_describe_targets(record))
    statements.append(Statement("annotation", format_annotation(record), mirgenedb.SOURCE.title))
    statements.append(_describe_orthologues(record))
    return [statement for statement in statements if statement.sentence]


def format_fold_change(log2_change: float) -> str:
    """Return text such as "4.0-fold higher"."""
    ratio = 2 ** min(abs(log2_change), 30)  # Some tools write an infinite change where one group has no reads.
    magnitude = f"{ratio:.1f}" if ratio < 100 else f"{ratio:,.0f}"
    return f"{magnitude}-fold {'higher' if log2_change > 0 else 'lower'}"


def format_p_value(value: float) -> str:
    """Return text such as "p = 0.02". The table parser stores a bound such as `<0.001` as the next float below it."""
    if value <= 0:
        return "p < 1e-300"
    is_bound = math.nextafter(value, 1) == float(f"{value:.2g}")
    return f"p {'<' if is_bound else '='} {value:.2g}"


def format_rpm(rpm: float) -> str:
    return f"{rpm:,.0f}" if rpm >= 10 else f"{rpm:.1f}"


def _describe_arm(record: BiologyRecord) -> Statement:
    name, fraction = record.mature.name, record.arm_fraction
    if record.is_only_mature:
        sentence = f"{name} is the only product that miRBase lists, on the {record.mature.arm} arm."
        return Statement("arm", sentence, mirbase.SOURCE.title)
    sources = sorted({level.source for level in record.levels})
    if record.mirgenedb_genes:
        sources.append(mirgenedb.SOURCE.title)
    if math.isnan(fraction):
        sentence = f"The atlases have too few reads to tell whether {name} is the dominant arm."
        return Statement("arm", sentence if record.levels else "", ", ".join(sources))
    article = "a" if record.arm_role == "co-dominant" else "the"
    percent = {"0%": "under 1%", "100%": "over 99%"}.get(f"{fraction:.0%}", f"{fraction:.0%}")
    sentence = f"{name} is {article} {record.arm_role} arm, with {percent} of the hairpin's reads."
    return Statement("arm", sentence, ", ".join(sources))


def _format_levels(levels: Sequence[ExpressionLevel]) -> str:
    return join_phrases([f"{level.tissue} ({format_rpm(level.rpm)} RPM)" for level in levels])


def _format_expression(levels: Sequence[ExpressionLevel], sample_type: str) -> str:
    total = f"{len(levels)} {sample_type}"
    expressed = [level for level in levels if level.rpm >= MIN_EXPRESSED_RPM]
    if not expressed:
        return f"Expressed in none of {total}: at most {format_rpm(levels[0].rpm)} reads per million (RPM)."
    top_tissues = _format_levels(expressed[:_MAX_LISTED_TISSUES])
    return f"Expressed in {len(expressed)} of {total}; of the atlas's samples, most in {top_tissues}."


def _format_blood(record: BiologyRecord) -> str:
    if math.isnan(record.blood_rpm):
        return ""
    if record.blood_rpm < MIN_BLOOD_RPM:
        return "Not found in the atlas's typical sample of plasma or serum. It may still appear there in disease."
    fluids = [level for level in record.levels if level.is_blood and level.rpm >= MIN_BLOOD_RPM]
    return f"Found in {_format_levels(fluids)}."


def format_test_statistics(measurement: Measurement) -> str:
    sample_counts = f"{measurement.tumour_count} tumours, {measurement.normal_count} normal"
    return f"{sample_counts}; adjusted {format_p_value(measurement.adjusted_p)}"


def format_inconclusive_change(measurement: Measurement) -> str:
    """Return the effect size of an `unchanged` measurement, since a change below the threshold can be significant."""
    change = measurement.log2_fold_change
    if abs(change) >= MIN_LOG2_CHANGE:
        return f"{format_fold_change(change)}, but not significant"
    return f"log2 fold change {change:+.2f}, less than {2**MIN_LOG2_CHANGE:.1f}-fold"


def format_measurement(measurement: Measurement) -> str:
    cancer, median = measurement.cohort.name, f"{format_rpm(measurement.tumour_median_rpm)} RPM"
    if measurement.status == "not measured":
        abundance = f"In {cancer} the median is {median} ({measurement.tumour_count} tumours)."
        return f"{abundance} Its change was not measured, for want of normal tissue."
    if measurement.status == "too low":
        samples = f"{measurement.tumour_count} tumours and in {measurement.normal_count} normal samples"
        return f"In {cancer} it is too scarce to compare: under {MIN_MEDIAN_RPM:g} RPM in {samples}."
    change = f"{format_fold_change(measurement.log2_fold_change)} than in normal tissue"
    if measurement.status == "unchanged":
        change = f"not clearly changed: {format_inconclusive_change(measurement)}"
    return f"In {cancer} it is {change} ({format_test_statistics(measurement)}), with a median of {median} in tumours."


def _describe_targets(record: BiologyRecord) -> Statement:
    name, sources = record.mature.name, mirtarbase.SOURCE.title
    if not record.targets:
        return Statement("targets", f"No validated target of {name} is on record.", sources)
    if any(target.disease_term or target.is_cancer_gene for target in record.targets):
        sources += f", {disease_genes.SOURCE.title}"
    listed = record.targets[:MAX_LISTED_TARGETS]
    phrases = [_format_target(target) for target in listed]
    if omitted_count := len(record.targets) - len(listed):
        phrases.append(f"{omitted_count} more")
    pmids = dict.fromkeys(pmid for target in listed for pmid in target.pmids[:_MAX_LISTED_PMIDS])
    return Statement("targets", f"Validated targets of {name}: {join_phrases(phrases)}.", sources, tuple(pmids))


def _format_target(target: Target) -> str:
    citations = format_examples([f"PMID {pmid}" for pmid in target.pmids], _MAX_LISTED_PMIDS)
    if target.disease_term:
        return f"{target.gene} (a gene of {target.disease_term}; {citations})"
    return f"{target.gene} (a cancer gene; {citations})" if target.is_cancer_gene else f"{target.gene} ({citations})"


def format_annotation(record: BiologyRecord) -> str:
    if record.mirgenedb_genes is None:
        return ""
    if not record.mirgenedb_genes:
        return "MirGeneDB does not list it as a real miRNA, so its reads may be fragments of another RNA."
    return f"MirGeneDB lists it as a real miRNA: {join_phrases(record.mirgenedb_genes)}."


def format_orthologue(record: BiologyRecord, species: str) -> str:
    """Return text such as "mmu-miR-21a-5p (same sequence)" for the rodent with the code `species`."""
    if mature := record.rodent_matures[species]:
        return f"{mature.name} ({compare_sequences(mature.sequence, record.mature.sequence)})"
    return "other arm only" if Orthologues().has_orthologue(species, record.mirna) else "none found"


def _describe_orthologues(record: BiologyRecord) -> Statement:
    sentence = " ".join(f"{name.capitalize()}: {format_orthologue(record, code)}." for code, name in RODENTS.items())
    sources = [mirbase.SOURCE] if record.mirgenedb_genes is None else [mirgenedb.SOURCE, mirbase.SOURCE]
    return Statement("orthologues", sentence, ", ".join(source.title for source in sources))
