"""The human genes of MirGeneDB, and the translation of their names to those of miRBase."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mirprior.biology.availability import ensure_available
from mirprior.names.mirbase import MirBase, get_pooled_name
from mirprior.sources.reference import mirbase, mirgenedb

_MIRGENEDB_ONLY_SYNTAX = re.compile(r"-[Pp]\d|-v\d|^>?Hsa-(Mir|Let)-.*_([35]p|pre)")
"""Hsa-Mir-21 is parsed as a miRBase name. Hsa-Mir-10-P1a and Hsa-Mir-21_5p are MirGeneDB names."""
_GENE_AND_ARM = re.compile(r">?hsa-((?:mir|let|novel)-[a-z0-9-]+?)(?:-v\d)?(?:_([35]p)\*?|_pre)?", re.IGNORECASE)


class Gene(NamedTuple):
    name: str
    mirna: str
    """The pooled name in miRBase."""
    hairpin: str
    """The name of its genomic copy in miRBase."""
    major_accessions: Sequence[str]
    """The mature miRNAs of `hairpin` on the arms that MirGeneDB annotates as mature, not as star."""


def translate_mirgenedb_label(label: str) -> str | None:
    """Return a `label` such as `Hsa-Mir-1-P1_3p/P2_3p` in miRBase names, or None if it is not a MirGeneDB name."""
    parts = label.strip().split("/")
    if not _MIRGENEDB_ONLY_SYNTAX.search(parts[0]):
        return None
    family = "-".join(parts[0].split("-")[:3]).partition("_")[0]
    names = []
    for part in parts:
        match = _GENE_AND_ARM.fullmatch(part) or _GENE_AND_ARM.fullmatch(f"{family}-{part}")
        if match and (gene := load_genes().get(match[1].lower())):
            names.append(f"{gene.hairpin}-{match[2].lower()}" if match[2] else gene.hairpin)
    return "/".join(names) or None


def resolve_hairpin(hairpin: str, names: MirBase) -> str | None:
    """Return the current pooled name of `hairpin`, or None if `names` does not list it."""
    matches = names.by_alias.get(hairpin.lower()) or names.by_alias.get(get_pooled_name(hairpin))
    return matches[0][0] if matches else None


def map_human_genes(database: mirgenedb.MirGeneDb, names: MirBase) -> dict[str, str]:
    """Return the pooled name of each human gene of `database` that `names` lists."""
    return {
        gene: mirna for gene, hairpin in database.hairpin_by_gene.items() if (mirna := resolve_hairpin(hairpin, names))
    }


def load_genes() -> Mapping[str, Gene]:
    """Return the genes by lower-case name, without the species prefix. Empty if the sources are unavailable."""
    is_available = ensure_available(mirbase.SOURCE) and ensure_available(mirgenedb.SOURCE)
    return _read_genes(mirgenedb.SOURCE.directory) if is_available else {}


@lru_cache(maxsize=1)
def _read_genes(directory: Path) -> dict[str, Gene]:
    database = mirgenedb.SOURCE.read()
    names = mirbase.load_local_mirbase()
    assert names
    precursors = mirbase.load_mature_index().by_precursor
    major_arms = {(entry.gene, entry.arm) for entry in database.human if not entry.is_minor}
    genes = {}
    for gene, mirna in map_human_genes(database, names).items():
        hairpin = database.hairpin_by_gene[gene].lower()
        if mirna not in precursors.get(hairpin, {}):
            hairpin = mirna
        matures = precursors.get(hairpin, {}).get(mirna, ())
        major_accessions = [mature.accession for mature in matures if (gene, mature.arm) in major_arms]
        genes[gene.lower()] = Gene(f"Hsa-{gene}", mirna, hairpin, major_accessions)
    return genes
