"""The specificity of a miRNA as a circulating marker."""

from collections import Counter
from collections.abc import Sequence

from mirprior.base.notes import Note
from mirprior.base.text import format_count
from mirprior.data.dataset import Dataset
from mirprior.names.diseases import Disease
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.vocabulary import find_descendants
from mirprior.queries.evidence.types import CIRCULATION, is_of_type

_MIN_UNSPECIFIC_DISEASES = 5
_MAX_DISEASE_DESCENDANTS = 60
"""A heading with more descendants, such as Carcinoma or Heart Diseases, is a class of diseases. Leukemia has fewer."""
_MAX_SYSTEM_DESCENDANTS = 600
"""Cardiovascular Diseases has fewer descendants, and Neoplasms more."""
_MIN_SYSTEM_FRACTION = 0.7


def describe_marker_specificity(data: Dataset, row: int | None) -> Note | None:
    """Return a notice on how many diseases the miRNA at `row` is a circulating marker of."""
    if CIRCULATION not in data.types:
        return None
    columns = data.records.disease[(data.records.mirna == row) & is_of_type(data.records, CIRCULATION, data.types)]
    diseases = _collapse_subtypes([data.disease_records[column] for column in sorted(set(columns))])
    if not diseases:
        return Note("papers.no_marker", t"{data.name} has no typed report of it as a circulating marker.", "notice")
    conclusion = ": few reports may only mean few studies"
    if len(diseases) >= _MIN_UNSPECIFIC_DISEASES:
        system, count = _find_main_system(diseases)
        conclusion = ": it is not specific"
        if count >= _MIN_SYSTEM_FRACTION * len(diseases):
            conclusion = f"; {count} of them are {system}, so it points to that group rather than to one disease"
    amount = format_count(len(diseases), "disease")
    text = t"As a circulating marker it is reported for {amount}, with subtypes counted once{conclusion}."
    return Note("papers.marker", text, "notice", disease_count=len(diseases))


def _collapse_subtypes(diseases: Sequence[Disease]) -> list[Disease]:
    """Return `diseases` without their subtypes. A class of diseases is kept only if none of its members is present."""
    ancestors = {key for disease in diseases for key in disease.lineage if key != disease.key}
    classes = {key for key in ancestors if _count_descendants(key) > _MAX_DISEASE_DESCENDANTS}
    keys = {disease.key for disease in diseases} - classes
    return [disease for disease in diseases if keys.intersection(disease.lineage) == {disease.key}]


def _find_main_system(diseases: Sequence[Disease]) -> tuple[str, int]:
    """Return the narrowest heading that is an ancestor of the most `diseases`, and their count."""
    headings = get_vocabulary().headings
    counts = Counter(key for disease in diseases for key in disease.lineage if key in headings)
    systems = [key for key in sorted(counts) if _count_descendants(key) <= _MAX_SYSTEM_DESCENDANTS]
    best = max(systems, key=lambda key: (counts[key], -_count_descendants(key)), default="")
    return headings.get(best, ""), counts[best]


def _count_descendants(key: str) -> int:
    return len(find_descendants(get_vocabulary(), key))
