"""The papers on a pair, as rows of a result and as notes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import PUBMED
from mirprior.base.text import format_count
from mirprior.data.dataset import Dataset
from mirprior.data.dates import FIRST_MIRNA_PMID, estimate_year
from mirprior.data.evidence import Evidence
from mirprior.names.mirbase import Mirna, strip_letter_suffix
from mirprior.queries.evidence.direction import count_directions, format_directions
from mirprior.queries.evidence.disease_view import DiseaseView
from mirprior.queries.evidence.mentions import add_titles

PAPER_COLUMNS = [
    "mirna", "disease", "type", "code", "direction", "causal", "retracted", "year", "pmid", "link", "source",
    "reported_as", "reference", "title", "sentence",
]  # fmt: skip


def tabulate_papers(data: Dataset, evidence: Evidence) -> pd.DataFrame:
    """Return `evidence` latest first, each record with its annotated disease. Copies of a hairpin are shown once."""
    table = data.build_evidence_table(evidence).rename(columns={"mirna_label": "reported_as"})
    years = np.where(evidence.pmid >= FIRST_MIRNA_PMID, estimate_year(evidence.pmid) // 1, np.nan)
    table["year"] = pd.array(years, dtype="Int64")
    table["link"] = [PUBMED.format(pmid) if pmid else "" for pmid in evidence.pmid.tolist()]
    table = table.drop_duplicates(["mirna", "disease", "code", "pmid", "direction", "causal", "sentence", "reference"])
    table = table.sort_values(["pmid", "disease", "type"], ascending=[False, True, True])
    return add_titles(data, table)[PAPER_COLUMNS]


def get_pair_evidence(view: DiseaseView, mirna: Mirna) -> Evidence:
    """Return the direct evidence on the pair, with the retracted papers."""
    return view.with_retracted.take(view.with_retracted.mirna == view.row_by_name[mirna.name])


def tabulate_family_papers(view: DiseaseView, mirna: Mirna) -> pd.DataFrame:
    """Return the papers on the family of `mirna` that are not direct evidence on it, under the family's label."""
    evidence, family, pmids = view.with_retracted, strip_letter_suffix(mirna.key), get_pair_evidence(view, mirna).pmid
    is_direct = (evidence.mirna == view.row_by_name[mirna.name]) | np.isin(evidence.pmid, pmids[pmids > 0])
    rows = tabulate_papers(view.data, evidence.take((evidence.family == family) & ~is_direct))
    return rows.assign(mirna=family).drop_duplicates()


def summarise_papers(view: DiseaseView, mirna: Mirna) -> Iterator[Note]:
    """Yield the notices on whether the pair has been reported, by how many papers, and in which direction."""
    data, evidence, novelty = view.data, get_pair_evidence(view, mirna), view.get_novelty(mirna)
    direct = evidence.take(~evidence.retracted)
    if len(direct):
        count = len(set(direct.pmid) - {0})
        narrower = len(set(direct.pmid[direct.disease != view.resolved.column]) - {0})
        details = f", with {format_count(count, 'paper')}" if count else ""
        details += f", {narrower:,} of them on a narrower disease" if narrower else ""
        yield Note("papers.known", t"This pair is in {data.name}{details}.", "notice", count=count)
        if direct.is_mined.all():
            text = "It was mined from abstracts, and no curator has read it, so check its sentences."
            yield Note("papers.mined", text, "notice")
        if directions := format_directions(count_directions(direct, np.zeros(len(direct), int), 1, data.types))[0]:
            yield Note("papers.directions", t"Papers that give a direction: {directions}.", "notice")
    else:
        if indirect := novelty.describe_indirect_papers():
            yield Note("novelty.related", t"May not be new: {indirect}.", "warning", parents=novelty.parents)
        yield Note("papers.unreported", t"This pair is not in {data.name}.", "notice")
    for code, count, noun, remark in (
        ("papers.retracted", len(set(evidence.pmid[evidence.retracted])), "retracted paper", ""),
        ("papers.family", novelty.family_papers, "paper", " on its family, which may include it"),
        ("papers.mentions", novelty.mentions, "abstract", " naming both. Read these first"),
    ):
        if count:
            yield Note(code, t"Shown and not counted: {format_count(count, noun)}{remark}.", "notice", count=count)
