"""Inclusive ranges of dates."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

DAY = timedelta(days=1)
FIRST_DAY = date(2000, 1, 1)
"""The word microRNA was coined in 2001, a year after let-7 was found in humans."""


class DateRange(NamedTuple):
    """The days from `first` to `last` inclusive. It is empty if `first` is later than `last`."""

    first: date
    last: date

    def bisect(self) -> tuple[DateRange, DateRange]:
        """Return the later half and the earlier half."""
        middle = self.first + (self.last - self.first) // 2
        return DateRange(middle + DAY, self.last), DateRange(self.first, middle)


def merge_ranges(ranges: Iterable[DateRange]) -> list[DateRange]:
    """Return the union of `ranges` as the fewest possible ranges, earliest first."""
    merged: list[DateRange] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1].last + DAY:
            merged[-1] = DateRange(merged[-1].first, max(merged[-1].last, last))
        elif first <= last:
            merged.append(DateRange(first, last))
    return merged


def find_gaps(requested: DateRange, covered: Iterable[DateRange]) -> list[DateRange]:
    """Return the parts of `requested` that are outside `covered`, latest first."""
    gaps, gap_start = [], requested.first
    for first, last in merge_ranges(covered):
        gaps.append(DateRange(gap_start, min(first - DAY, requested.last)))
        gap_start = max(gap_start, last + DAY)
    return merge_ranges([*gaps, DateRange(gap_start, requested.last)])[::-1]
