"""What was read on one disease. Every note, banner and column on the end of its evidence is derived from this."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from mirprior.base.notes import Note, Severity, join_messages
from mirprior.base.text import join_phrases
from mirprior.data.dataset import Dataset
from mirprior.data.dates import estimate_year
from mirprior.data.evidence import Evidence
from mirprior.data.mined import open_dataset_store
from mirprior.literature.pubmed.date_ranges import FIRST_DAY, DateRange
from mirprior.literature.store.reader import read_failure
from mirprior.names.diseases import Disease
from mirprior.sources.registry import SOURCES
from mirprior.sources.source import SourcePriority

_MIN_PAPERS = 4
"""With fewer papers, the absence of later ones may be random."""
_MIN_LATER_RATIO = 0.25
"""A disease counts as omitted if its fraction of later papers, relative to the whole data set's, is below this."""
# docs/pubmed.md has the measurements behind these two phrases.
_CURATED_MISS_RATE = "about a quarter"
_MINED_MISS_RATE = "about one in ten"


@dataclass(frozen=True)
class Coverage:
    data: Dataset
    early_end: date | None
    """The end of the last source that covers the disease, if later ones omit it and PubMed was not searched."""
    read_ranges: list[DateRange]
    """The days of entry into PubMed whose papers on the disease were read, earliest first."""
    failure: Note | None
    """Why the last search failed, while it is not retried."""

    @property
    def searched_until(self) -> date | None:
        """The last day of a search with no gap before it."""
        return _find_search_end(self.read_ranges)

    @property
    def last_month(self) -> str:
        """The month in which the evidence ends, or an empty string if that is unknown."""
        end = self.searched_until or self.early_end or self.data.end_date
        return f"{end:%Y-%m}" if end else ""

    @cached_property
    def _is_current(self) -> bool:
        """Whether the data has the curated sources whose miss rate was measured."""
        return self.data.is_updatable and bool((self.data.all_records.priority == SourcePriority.MERGED).any())

    @cached_property
    def note(self) -> Note:
        """The statement of what was read, and of what it misses."""
        if searched_until := self.searched_until:
            text = (
                t"PubMed was searched for this disease up to {searched_until.day} {searched_until:%B %Y}. Of the pairs "
                t"in its abstracts, {_MINED_MISS_RATE} is missed, so open a pick's PubMed link before you order it."
            )
            return Note("data.coverage", join_messages(" ", filter(None, [text, self.failure])))
        end_date = self.early_end or self.data.end_date
        ranges = join_phrases([f"from {first} to {last}" for first, last in self.read_ranges])
        extent = t"PubMed was read only {ranges}" if ranges else "PubMed was not searched"
        if self._is_current:
            basis = "other dates rest on" if ranges else "a candidate is only absent from"
            text = (
                t"{extent} for this disease, so {basis} the curated sources. "
                t"They end in {end_date:%B %Y}{' for this disease' * bool(self.early_end)}, and lack "
                t"{_CURATED_MISS_RATE} of the pairs that were published by then."
            )
        elif self.early_end:
            text = t"The evidence on this disease ends in effect in {end_date:%B %Y}, so many candidates are not new."
        elif self.data.is_updatable:
            text = t"{extent} for this disease, so a candidate may have been reported."
        else:
            return self.data.all_notes[-1]
        severity: Severity = "warning" if self.early_end else "notice"
        return Note("data.coverage", join_messages(" ", filter(None, [text, self.failure])), severity)

    def describe_extent(self) -> str:
        """Return a phrase for a cell, such as "evidence to 2023-03"."""
        if self.searched_until:
            extent = f"PubMed searched to {self.searched_until}"
        else:
            extent = f"evidence to {self.last_month}" if self.last_month else self.data.name
        return f"{extent}, and your evidence" if self.data.has_user_records and self.last_month else extent

    def describe_absence(self, disease_name: str) -> str:
        """Return the predicate for a miRNA that is not known for the disease. Only a search supports "no report"."""
        if self.searched_until:
            return f"has no report for {disease_name} that was found ({self.describe_extent()})"
        if self._is_current:
            caveat = f"they lack {_CURATED_MISS_RATE} of published pairs"
            return f"is not in the curated sources for {disease_name} ({self.describe_extent()}; {caveat})"
        return f"is not in the evidence for {disease_name} ({self.describe_extent()})"


def read_coverage(data: Dataset, disease: Disease, evidence: Evidence) -> Coverage:
    """Return the coverage of `disease`, whose direct records in `data` are `evidence`."""
    store = open_dataset_store(data)
    read_ranges = store.read_covered_ranges(disease) if store else []
    early_end = None if _find_search_end(read_ranges) else _find_early_end(data, evidence)
    return Coverage(data, early_end, read_ranges, read_failure(disease) if data.is_updatable else None)


def _find_search_end(read_ranges: list[DateRange]) -> date | None:
    return next((last for first, last in read_ranges if first <= FIRST_DAY), None)


def _find_early_end(data: Dataset, evidence: Evidence) -> date | None:
    """Return the end date of the last public source that covers the disease of `evidence`, if later ones omit it."""
    papers = evidence.take(evidence.is_public & evidence.is_fitted).papers
    if data.end_date is None or len(papers) < _MIN_PAPERS:
        return None
    titles = set(evidence.source)
    end_dates = {source.end_date for source in SOURCES.values() if source.title in titles and source.end_date}
    for end in sorted(end for end in end_dates if end.year < data.end_date.year):
        year = end.year + end.month / 12
        if (estimate_year(papers) > year).mean() < _MIN_LATER_RATIO * (data.paper_years > year).mean():
            return end
    return None
