"""The papers of a shortlisted miRNA, and the clause of `why` that says whether it is new."""

from mirprior.base.text import format_count, join_phrases
from mirprior.data.evidence import NO_TYPE
from mirprior.names.mature import OTHER_ARM
from mirprior.names.mirbase import MatureMirna, Mirna
from mirprior.queries.evidence.arm_papers import Literature, Papers
from mirprior.queries.evidence.disease_view import DiseaseView, Novelty
from mirprior.queries.inputs.reagents import Reagent, find_identical_matures


def describe_novelty(mirna: Mirna, reagent: Reagent, view: DiseaseView, literature: Literature) -> tuple[str, Papers]:
    """Return the last clause of `why`, and the papers that the pair's status is based on."""
    novelty, disease, coverage = view.get_novelty(mirna), view.disease.name, view.coverage.describe_extent()
    evidence = view.direct.take(view.direct.mirna == view.row_by_name[mirna.name])
    if novelty.status == "known":
        papers = literature.get_requested_papers(mirna)
        by_type = f" by {view.evidence_type} evidence" if view.evidence_type else ""
        mined = ", as mined from abstracts that no curator has read" if evidence.is_mined.all() else ""
        return f"{_describe_reports(mirna, reagent.arm, papers, disease + by_type)}{mined} ({coverage})", papers
    if novelty.status == "other-evidence":
        papers = literature.get_direct_papers(mirna)
        clause = f"{_describe_reports(mirna, reagent.arm, papers, disease)}, but not by {view.evidence_type} evidence"
        # Most recent papers have no type, and any of them may be of the requested one.
        if untyped := set(evidence.pmid) - set(evidence.pmid[evidence.type != NO_TYPE]) - {0}:
            clause += f", unless in the {format_count(len(untyped), 'paper')} of unknown type"
        return f"{clause} ({coverage})", papers
    clause = view.coverage.describe_absence(disease)
    if retracted_count := view.paper_counts["retracted_papers"][view.row_by_name[mirna.name]]:
        clause += f", apart from {format_count(retracted_count, 'retracted paper')}"
    if related := _describe_related_evidence(novelty, reagent.human, view):
        clause = f"may not be new: it {clause}, but {related}"
    return clause, literature.get_indirect_papers(mirna)


def _describe_reports(mirna: Mirna, arm: str, papers: Papers, disease: str) -> str:
    in_papers = f" in {format_count(len(papers.arms), 'paper')}" if papers.arms else ""
    if arm not in OTHER_ARM or all(mature.arm == arm for mature in mirna.mature):
        return f"is already reported for {disease}{in_papers}"
    count, other_count = papers.count_arm(arm), papers.count_arm(OTHER_ARM[arm])
    arms = f"this arm named in {count}" if count else "no arm on record"
    if other_count:
        arms = f"the {OTHER_ARM[arm]} arm named in {other_count} and this arm in {count or 'none'}"
    return f"has its hairpin already reported for {disease}{in_papers}, with {arms}"


def _describe_related_evidence(novelty: Novelty, mature: MatureMirna | None, view: DiseaseView) -> str:
    phrases = []
    for name, hairpin in find_identical_matures(mature).items() if mature else ():
        if hairpin in view.row_by_name and view.is_known[view.row_by_name[hairpin]]:
            phrases.append(f"the hairpin of the identical {name} is reported")
    if novelty.parents:
        phrases.append(f"its hairpin is reported for the broader {novelty.parents[0]}")
    if novelty.family_papers:
        phrases.append(f"its family is reported in {format_count(novelty.family_papers, 'paper')}")
    if novelty.mentions:
        phrases.append(f"it is named with the disease in {format_count(novelty.mentions, 'abstract')}")
    return join_phrases(phrases)
