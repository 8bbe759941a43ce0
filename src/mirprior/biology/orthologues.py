"""The human orthologues of mouse and rat mature miRNAs, and the reverse mapping."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.biology.availability import ensure_available
from mirprior.biology.orthology_map import Counterparts, OrthologyMapper
from mirprior.biology.sequences import Similarity, compare_sequences, get_seed
from mirprior.names.mirbase import MatureMirna
from mirprior.sources.reference import mirbase, mirgenedb

RODENTS = {"mmu": "mouse", "rno": "rat"}


class Orthology(NamedTuple):
    mature: MatureMirna
    """The rodent mature miRNA."""
    counterparts: Counterparts
    """Empty for a rodent-specific miRNA."""
    is_major: bool
    """Whether `mature` has the seed of a mature arm of MirGeneDB, and not only of a star arm."""


type _HumanIndex = Mapping[tuple[str, str], Sequence[Orthology]]
"""Orthologies by rodent species code and pooled human name."""


class Orthologues:
    """The orthologies of all rodent mature miRNAs. Empty if miRBase is unavailable."""

    def __init__(self) -> None:
        self.by_accession: Mapping[str, Orthology] = {}
        self._by_human: _HumanIndex = {}
        if ensure_available(mirbase.SOURCE):
            self.by_accession, self._by_human = _load_indexes(
                mirbase.SOURCE.directory, ensure_available(mirgenedb.SOURCE)
            )

    def find_rodent_mature(self, species: str, mirna: str, mature: MatureMirna) -> MatureMirna | None:
        """Return the mature miRNA of `species` that corresponds to `mature` of the human hairpin `mirna`."""

        def get_distance(orthology: Orthology) -> tuple[bool, int]:
            similarity = compare_sequences(orthology.mature.sequence, mature.sequence)
            return orthology.counterparts[mirna] != mature, list(Similarity).index(similarity)

        if same_arm := [other for other in self._by_human.get((species, mirna), ()) if other.mature.arm == mature.arm]:
            return min(same_arm, key=get_distance).mature
        # The orthologue of another human hairpin may have the same sequence: rat miR-365-3p is miR-365a-3p.
        identical = (other.mature for other in self.by_accession.values() if other.mature.sequence == mature.sequence)
        return next((other for other in identical if other.name.startswith(species)), None)

    def has_orthologue(self, species: str, mirna: str) -> bool:
        """Return whether the human hairpin `mirna` has an orthologue in `species`, on either arm."""
        return (species, mirna) in self._by_human


@lru_cache(maxsize=1)
def _load_indexes(directory: Path, has_mirgenedb: bool) -> tuple[Mapping[str, Orthology], _HumanIndex]:
    """Return the orthologies by rodent accession, and by species code and pooled human name."""
    bundle = get_or_compute("orthologues", has_mirgenedb, lambda: _compute_orthologies(directory, has_mirgenedb))
    by_accession, by_human = {}, defaultdict(list)
    for fields, counterpart_fields, is_major in bundle.meta:
        mature = MatureMirna(*fields)
        counterparts = {name: human and MatureMirna(*human) for name, human in counterpart_fields.items()}
        by_accession[mature.accession] = orthology = Orthology(mature, counterparts, is_major)
        for name in counterparts:
            by_human[mature.name.partition("-")[0], name].append(orthology)
    return by_accession, dict(by_human)


def _compute_orthologies(directory: Path, has_mirgenedb: bool) -> Bundle:
    names = mirbase.load_local_mirbase()
    assert names
    database = mirgenedb.SOURCE.read() if has_mirgenedb else mirgenedb.MirGeneDb({}, [], [])
    mapper = OrthologyMapper(names, database)
    major_seeds = {get_seed(entry.sequence) for entry in database.mouse if not entry.is_minor}
    orthologies = []
    for species in RODENTS:
        for mature, counterparts in mapper.map_matures(mirbase.read_hairpins(directory, species)).items():
            orthologies.append(Orthology(mature, counterparts, get_seed(mature.sequence) in major_seeds))
    return Bundle(orthologies)
