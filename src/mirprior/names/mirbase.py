"""The human entries of miRBase: hairpins with their genomic copies pooled, and the history of their names."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mirprior.names.mirna_syntax import parse_mirna
from mirprior.names.resolution import Status

_MAX_EARLY_ACCESSION = "MI0005600"
"""Of 2007. Family members that were listed by then are all studied, so their unlettered name denotes the family. A
later member, such as mir-499b, is rarely studied, and papers still use the unlettered name for the first member."""
_LATE_MEMBERS = {"hsa-mir-151b", "hsa-mir-378d"}
"""Later members, although their accessions are early."""
_PMIDS_IN_TWO_YEARS = 1_500_000
"""The approximate period for which a former name stays in use after another member is described."""
_PMID_AT_RELEASE_18 = 22_100_000
"""Late 2011, when names that two hairpins had shared, such as mir-365, were split."""

type Referent = tuple[str, str]
"""What an alias refers to: a pooled name, and an arm if one is implied."""
type Locus = tuple[str, int]
"""The chromosome with its strand, and the start coordinate."""


class MatureMirna(NamedTuple):
    name: str
    accession: str
    sequence: str
    arm: str


class Hairpin(NamedTuple):
    """One entry of miRBase."""

    name: str
    accession: str
    mature_mirnas: list[MatureMirna]
    first_pmid: int


class Mirna(NamedTuple):
    """A hairpin with its genomic copies pooled. Saved files hold the fields in this order.

    Attributes
    ----------
    name : str
        The display name.
    key : str
        The current pooled name. Labels with equal keys are one miRNA.
    status : str
        The outcome of name resolution.
    accessions : tuple of str
        The accession of each copy.
    family : str
        The miRBase family, or empty.
    mature : tuple of MatureMirna
        The mature miRNAs of all copies.
    loci : tuple of (str, int)
        The chromosome with its strand, and the start coordinate, of each copy.
    """

    name: str
    key: str
    status: Status = "resolved"
    accessions: tuple[str, ...] = ()
    family: str = ""
    mature: tuple[MatureMirna, ...] = ()
    loci: tuple[Locus, ...] = ()

    @classmethod
    def from_json(cls, stored: list[Any]) -> Mirna:
        name, key, status, accessions, family, mature_rows, loci = stored
        mature = tuple(map(MatureMirna._make, mature_rows))
        return cls(name, key, status, tuple(accessions), family, mature, tuple(map(tuple, loci)))


class Family(NamedTuple):
    """The miRNAs that share a number: mir-29a, mir-29b and mir-29c."""

    members: Sequence[str]
    renamed_members: Sequence[str] = ()
    """The members whose former name is the unlettered name."""
    renamed_at_pmid: int = 0
    """In a paper with a lower PMID, the unlettered name denotes `renamed_members`."""


class MirBase(NamedTuple):
    mirnas: Mapping[str, Mirna]
    """Current and withdrawn miRNAs, by pooled name."""
    by_alias: Mapping[str, Sequence[Sequence[str]]]
    """Each (pooled name, arm) that an accession, or a current or former name in lower case, has referred to."""
    families: Mapping[str, Family]
    """By unlettered name, such as hsa-mir-29."""

    @classmethod
    def from_json(cls, stored: list[Any]) -> MirBase:
        mirna_rows, referents, family_rows = stored
        mirnas = {name: Mirna.from_json(row) for name, row in mirna_rows.items()}
        return cls(mirnas, referents, {name: Family(*row) for name, row in family_rows.items()})


def get_pooled_name(name: str) -> str:
    """Return `name` without its genomic copy and arm: hsa-mir-16 for hsa-miR-16-1-3p."""
    return parsed.stem if (parsed := parse_mirna(name)) else name.lower()


def strip_letter_suffix(name: str) -> str:
    """Return the unlettered name of a family member: hsa-mir-29 for hsa-mir-29c."""
    return re.sub(r"(?<=\d)[a-z]+$", "", name)


def index_mirbase(
    hairpins: Sequence[Hairpin],
    history: Mapping[str, Sequence[str]],
    families: Mapping[str, str],
    loci: Mapping[str, Locus],
) -> MirBase:
    """Index `hairpins`. `history` (names, oldest first), `families` and `loci` are keyed by accession."""
    copies: dict[str, list[Hairpin]] = defaultdict(list)
    current: dict[str, set[Referent]] = defaultdict(set)
    for hairpin in hairpins:
        name = get_pooled_name(hairpin.name)
        copies[name].append(hairpin)
        for alias in (name, hairpin.name.lower(), hairpin.accession):
            current[alias].add((name, ""))
        for mature in hairpin.mature_mirnas:
            current[mature.accession].add((name, mature.arm))
    mirnas = {name: _merge_copies(name, entries, families, loci) for name, entries in copies.items()}

    former: dict[str, set[Referent]] = defaultdict(set)
    for accession, aliases in history.items():
        latest = get_pooled_name(aliases[-1])
        if accession not in current:
            mirnas.setdefault(latest, Mirna(latest, latest, "withdrawn", (accession,)))
            current[accession].add((latest, ""))
        # A mature miRNA that several hairpins share belongs to the one that it is named after.
        referents = {(name, arm) for name, arm in current[accession] if name == latest} or current[accession]
        current[accession] = referents
        for alias in aliases:
            is_current_mature = alias == aliases[-1] and alias != alias.lower() and alias.endswith("p")
            (current if is_current_mature else former)[alias.lower()] |= referents
            former[get_pooled_name(alias)] |= {(name, "") for name, _ in referents}

    merged = {alias: _drop_withdrawn(referents, mirnas) for alias, referents in former.items()} | current
    alias_index = {alias: sorted(referents) for alias, referents in merged.items()}
    return MirBase(mirnas, alias_index, _build_families(hairpins, mirnas, alias_index))


def _merge_copies(name: str, copies: list[Hairpin], families: Mapping[str, str], loci: Mapping[str, Locus]) -> Mirna:
    accessions = tuple(copy.accession for copy in copies)
    family = next((families[accession] for accession in accessions if accession in families), "")
    mature = tuple({mature.accession: mature for copy in copies for mature in copy.mature_mirnas}.values())
    copy_loci = tuple(loci[accession] for accession in accessions if accession in loci)
    return Mirna(name, name, accessions=accessions, family=family, mature=mature, loci=copy_loci)


def _drop_withdrawn(referents: set[Referent], mirnas: Mapping[str, Mirna]) -> set[Referent]:
    """A former name refers to a withdrawn entry only if no current entry has had that name."""
    return {(name, arm) for name, arm in referents if mirnas[name].status == "resolved"} or referents


def _build_families(
    hairpins: Sequence[Hairpin], mirnas: Mapping[str, Mirna], alias_index: Mapping[str, Sequence[Referent]]
) -> dict[str, Family]:
    """Return a family for each unlettered name that denotes several miRNAs, and is not only a former name of one."""
    by_unlettered_name = defaultdict(list)
    for hairpin in hairpins:
        unlettered = strip_letter_suffix(get_pooled_name(hairpin.name))
        if unlettered not in mirnas or mirnas[unlettered].status == "withdrawn":
            by_unlettered_name[unlettered].append(hairpin)

    families = {}
    for unlettered, entries in by_unlettered_name.items():
        members = sorted({get_pooled_name(entry.name) for entry in entries})
        renamed = sorted({name for name, _ in alias_index.get(unlettered, ())}.intersection(members))
        others = [entry for entry in entries if get_pooled_name(entry.name) not in (*renamed, *_LATE_MEMBERS)]
        early_pmids = [entry.first_pmid for entry in others if entry.accession <= _MAX_EARLY_ACCESSION]
        if len(renamed) > 1:
            families[unlettered] = Family(members, renamed, _PMID_AT_RELEASE_18)
        elif renamed and early_pmids:
            families[unlettered] = Family(members, renamed, min(early_pmids) + _PMIDS_IN_TWO_YEARS)
        elif unlettered not in alias_index:
            families[unlettered] = Family(members)
    return families
