"""URLs of PubMed searches, which find the papers on a pair that are later than the evidence."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote_plus

from mirprior.base import limits
from mirprior.base.cache import get_or_compute
from mirprior.base.errors import InputError, UnavailableError
from mirprior.base.files import Bundle
from mirprior.base.result import PUBMED_SEARCH
from mirprior.data.entity_index import EntityIndex
from mirprior.names.mirbase import MirBase
from mirprior.sources.reference.mirbase import SOURCE, load_local_mirbase

_STANDARD_NAME = re.compile(r"hsa-mir-\d+[a-z]?(?<![lsx])")
"""It excludes provisional names that papers do not use, such as mir-102-7.1, mir-106x and mir-199s."""


def find_former_names(mirbase: MirBase) -> dict[str, list[str]]:
    """Return the former pooled names of each renamed miRNA in `mirbase`.

    A name that now denotes a wider family is omitted: miR-34a was miR-34, but papers use that for miR-34b and c too.
    """
    former_names: dict[str, list[str]] = {}
    for alias, referents in sorted(mirbase.by_alias.items()):
        family = mirbase.families.get(alias)
        is_wider_family = family and len(family.renamed_members) < len(family.members)
        if _STANDARD_NAME.fullmatch(alias) and not is_wider_family:
            for name in {name for name, _ in referents} - {alias}:
                former_names.setdefault(name, []).append(alias)
    return former_names


@lru_cache(maxsize=1)
def _list_saved_former_names(index: EntityIndex) -> dict[str, list[str]]:
    return find_former_names(index.mirbase) if index.mirbase else {}


@lru_cache(maxsize=1)
def _load_former_names(directory: Path) -> dict[str, list[str]]:
    """Return the former names in the miRBase of `directory`. Their cache entry loads much faster than miRBase does.

    Raise `InputError`, which is not cached, if miRBase is missing or damaged.
    """

    def compute() -> Bundle:
        if not (mirbase := load_local_mirbase()):
            raise UnavailableError(t"miRBase is not in {directory}.")
        return Bundle(find_former_names(mirbase))

    return dict(get_or_compute("former-names", str(directory), compute).meta)


@lru_cache(maxsize=limits.MAX_MIRNAS)
def _build_mirna_term(*names: str) -> str:
    """Return the URL-encoded search term for the `names` of one miRNA.

    Papers spell the prefix in three ways. A search for miR-21 also matches miR-21-5p.
    """
    spellings = []
    for name in (name.removeprefix("hsa-") for name in names):
        prefix, _, number = name.partition("-")
        spellings += [f"miR-{number}", f"microRNA-{number}", f"miRNA-{number}"] if prefix == "mir" else [name]
    return quote_plus(f"({' OR '.join(spellings)})")


def build_search_urls(mirnas: Iterable[str], disease: str, index: EntityIndex | None = None) -> list[str]:
    """Return a URL for each of `mirnas`. PubMed maps untagged `disease` to its heading, synonyms and narrower ones."""
    try:
        former_names = (
            _list_saved_former_names(index) if index and index.is_saved else _load_former_names(SOURCE.directory)
        )
    except InputError:
        former_names = {}
    disease_term = quote_plus(f" AND ({disease.lower().replace(',', '')})")
    return [PUBMED_SEARCH + _build_mirna_term(mirna, *former_names.get(mirna, ())) + disease_term for mirna in mirnas]
