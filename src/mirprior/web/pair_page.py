"""The rows and notes of an explanation, grouped by section of the pair page."""

from collections.abc import Iterable, Mapping
from typing import Any

from mirprior.base.result import get_metadata
from mirprior.base.text import format_count
from mirprior.queries.explain import Explanation
from mirprior.web.rendering import to_rows

type Row = Mapping[str, Any]


class PairPage:
    def __init__(self, explanation: Explanation) -> None:
        table, self.novelty, self.molecule = explanation
        self.rows = to_rows(table)
        self.pair = self.rows[0]
        self.papers = _group_by_paper(self.get_section("paper"))
        self.family_papers = _group_by_paper(self.get_section("family paper"))
        self.mentions = _group_by_paper(self.get_section("mention"))
        indirect = self.get_section("indirect paper")
        parent_rows = [
            row for row in indirect if row["mirna"] == self.pair["mirna"] and row["disease"] in self.novelty.parents
        ]
        self.indirect_papers = _group_by_paper(parent_rows)
        self.supporting_papers = _group_by_paper(row for row in indirect if row not in parent_rows)

        # The template shows the remaining topics from their sources: `novelty`, `data` and `link`.
        notes = get_metadata(table)["notes"]
        self.paper_notes = [note for note in notes if note.topic in ("coverage", "papers")]
        self.biology_notes = [note for note in notes if note.topic == "biology"]
        self.forecast_notes = [note for note in notes if note.topic in ("forecast", "model")]
        self.paper_count = next((note.fields["count"] for note in notes if note.code == "papers.known"), 0)

    def get_section(self, name: str) -> list[Row]:
        return [row for row in self.rows if row["section"] == name]

    @property
    def related_evidence(self) -> list[str]:
        family_papers, mentions = self.novelty.family_papers, self.novelty.mentions
        phrases = [
            self.novelty.describe_indirect_papers(),
            family_papers and f"{format_count(family_papers, 'paper')} on its family",
            mentions and f"{format_count(mentions, 'abstract')} naming both",
        ]
        return [phrase for phrase in phrases if phrase]


def _group_by_paper(rows: Iterable[Row]) -> list[list[Row]]:
    """Return the records of each paper, the latest year first. A record with no PMID is a separate paper."""
    papers: dict[object, list[Row]] = {}
    for index, row in enumerate(rows):
        papers.setdefault(row["pmid"] or f"row {index}", []).append(row)
    return sorted(papers.values(), key=lambda records: -(records[0]["year"] or 0))
