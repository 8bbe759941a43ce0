"""Estimation of dates from PMIDs, which increase with time."""

from datetime import date, timedelta

import numpy as np

from mirprior.base.notes import Note

# The approximate first PMID of each year. An estimate is accurate to within a few months for nearly all papers.
_FIRST_PMIDS = {
    2000: 10_600_000, 2002: 11_750_000, 2003: 12_500_000, 2004: 14_700_000, 2005: 15_620_000, 2006: 16_380_000,
    2007: 17_200_000, 2008: 18_170_000, 2009: 19_120_000, 2010: 20_050_000, 2011: 21_200_000, 2012: 22_210_000,
    2013: 23_280_000, 2014: 24_380_000, 2015: 25_550_000, 2016: 26_720_000, 2017: 28_040_000, 2018: 29_290_000,
    2019: 30_600_000, 2020: 31_900_000, 2021: 33_390_000, 2022: 34_970_000, 2023: 36_590_000, 2024: 38_160_000,
    2025: 39_740_000, 2026: 41_480_000, 2036: 59_000_000,
}  # fmt: skip


_MAX_RECENT_AGE = timedelta(days=183)
FIRST_MIRNA_PMID = 11_000_000
"""A smaller PMID cannot be of a paper on a miRNA, so no year is estimated from it."""


def estimate_year(pmids: np.ndarray | float) -> np.ndarray:
    """Return the approximate fractional year in which PubMed assigned each of `pmids`."""
    return np.asarray(np.interp(pmids, list(_FIRST_PMIDS.values()), list(_FIRST_PMIDS)))


def describe_evidence_end(end_date: date | None, pmids: np.ndarray, is_updatable: bool) -> Note:
    """Return the note on when the evidence ends: at `end_date`, or else at the estimated year of the last PMID."""
    if end_date and date.today() - end_date <= _MAX_RECENT_AGE:
        message = t"The evidence ends on {end_date.day} {end_date:%B %Y}."
    elif end_date:
        hint = " `mirprior data update` reads PubMed up to today." if is_updatable else ""
        message = t"The evidence ends in {end_date:%B %Y}, so a candidate may have been reported since.{hint}"
    elif pmids.max(initial=0) >= FIRST_MIRNA_PMID:
        year = int(estimate_year(pmids.max()))
        message = t"The evidence ends in about {year}, so a candidate may have been reported since."
    else:
        message = t"The evidence has no dates, so when it ends is unknown."
    return Note("data.evidence_ends", message)
