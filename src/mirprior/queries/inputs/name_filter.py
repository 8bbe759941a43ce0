"""The `contains` filter on miRNA names."""

from collections.abc import Callable

from mirprior.data.entity_index import EntityIndex


def build_name_filter(text: str, index: EntityIndex) -> Callable[[str], bool]:
    """Return a predicate for the names that contain `text`, or that it resolves to, as `miR21` does to hsa-mir-21."""
    resolved = {name for match in index.match_mirna(text) for name in (match.name, *match.choices) if name}
    substring = text.casefold()
    return lambda name: name in resolved or substring in name.casefold()
