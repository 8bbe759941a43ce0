"""The molecule to order for a resolved label."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mirprior.base import limits
from mirprior.biology.lookup import Biology
from mirprior.names.mature import MatureMatch
from mirprior.names.mirbase import MatureMirna, Mirna
from mirprior.names.mirnas import MirnaMatch
from mirprior.queries.inputs.identity import HUMAN, Identity
from mirprior.queries.inputs.mirna_list import MirnaList
from mirprior.sources.reference import mirbase

REAGENT_COLUMNS = ("mature", "mature_accession", "sequence", "accession", "family")
ARM_COLUMNS = ("arm", "arm_role")


class Reagent(NamedTuple):
    identity: Identity
    mature: MatureMirna | None
    """In the user's species. None if miRBase lists no mature miRNA that the label can denote, or is not present."""
    human: MatureMirna | None
    """`mature` itself, or for a rodent its human counterpart if miRBase lists one."""

    @property
    def arm(self) -> str:
        return self.mature.arm if self.mature else self.identity.mature_match.arm

    @property
    def is_assumed(self) -> bool:
        return self.mature is not None and not self.identity.mature_match.is_exact


@lru_cache(maxsize=limits.MAX_MIRNAS)
def get_reagent_cells(mirna: Mirna) -> tuple[str, ...]:
    """Return the values of `REAGENT_COLUMNS`. The three lists of mature miRNAs are in the same order."""
    return (
        "; ".join(mature.name for mature in mirna.mature),
        "; ".join(mature.accession for mature in mirna.mature),
        "; ".join(mature.sequence for mature in mirna.mature),
        "; ".join(mirna.accessions),
        mirna.family,
    )


def identify_hairpin(mirna: Mirna, biology: Biology) -> Identity:
    """Return the identity of a human hairpin that comes from no label."""
    return Identity(MirnaMatch(mirna.status, mirna.key), MatureMatch(tuple(biology.get_matures(mirna.key))))


def select_reagent(identity: Identity, biology: Biology, preferred_arm: str = "") -> Reagent:
    """Select among the candidates of `identity`, preferring those on `preferred_arm`, and then the most abundant."""
    candidates, mirna = identity.mature_match.candidates, identity.match.name
    if not candidates:
        return Reagent(identity, None, None)
    mature = candidates[0]
    if identity.species != HUMAN:
        return Reagent(identity, mature, identity.counterpart)
    if len(candidates) > 1:
        ranks = {other.accession: rank for rank, other in enumerate(biology.get_matures(mirna, preferred_arm))}
        mature = min(candidates, key=lambda candidate: ranks.get(candidate.accession, 0))
    return Reagent(identity, mature, mature)


def find_identical_matures(mature: MatureMirna) -> dict[str, str]:
    """Return the pooled hairpin of each other mature miRNA of that species with the same sequence, by name."""
    by_sequence = _index_sequences(mirbase.SOURCE.directory, mature.name.partition("-")[0])
    return {name: hairpin for name, hairpin in by_sequence.get(mature.sequence, {}).items() if name != mature.name}


@lru_cache(maxsize=3)
def _index_sequences(directory: Path, species: str) -> Mapping[str, Mapping[str, str]]:
    by_sequence: dict[str, dict[str, str]] = defaultdict(dict)
    for by_hairpin in mirbase.load_mature_index(species).by_accession.values():
        for hairpin, (mature, *_) in by_hairpin.items():
            by_sequence[mature.sequence][mature.name] = hairpin
    return by_sequence


def list_arms(
    mirna: Mirna, selected: Sequence[Reagent], biology: Biology, role: str = "measured"
) -> list[tuple[MatureMirna, str]]:
    """Return the mature miRNAs of `mirna` with their roles: the `selected` ones with `role`, then by abundance.

    For a rodent, only the `selected` ones are returned. A named arm that miRBase lacks has no name or sequence.
    """
    roles: dict[MatureMirna, str] = {}
    for reagent in selected:
        if reagent.mature:
            if roles.get(reagent.mature) != role:
                roles[reagent.mature] = "assumed" if reagent.is_assumed else role
        elif reagent.identity.mature_match.is_exact:
            roles[MatureMirna("", "", "", reagent.arm)] = f"{role}, not in miRBase 22"
    if any(reagent.identity.species != HUMAN for reagent in selected):
        return list(roles.items())
    accessions = {mature.accession for mature in roles}
    by_abundance = biology.get_matures(mirna.key)
    others = [mature for mature in by_abundance or mirna.mature if mature.accession not in accessions]
    arms = []
    for mature in [*roles, *others]:
        abundance_role = biology.get_arm_role(mirna.key, mature) if mature.name and by_abundance else ""
        arms.append((mature, ", ".join(filter(None, [roles.get(mature), abundance_role]))))
    return arms


def expand_to_arms(table: pd.DataFrame, mirnas: Sequence[Mirna], among: MirnaList | None) -> pd.DataFrame:
    """Repeat each row of a ranking for each mature miRNA of its hairpin."""
    biology = Biology()
    selected = _select_measured(among, set(mirnas), biology) if among else {}
    indices, rows = [], []
    for index, mirna in enumerate(mirnas):
        for mature, role in list_arms(mirna, selected.get(mirna, []), biology) or [(MatureMirna("", "", "", ""), "")]:
            indices.append(index)
            rows.append((mature.name, mature.accession, mature.sequence, mature.arm, role))
    by_arm = pd.DataFrame(rows, columns=[*REAGENT_COLUMNS[:3], *ARM_COLUMNS])
    return table.iloc[indices].reset_index(drop=True).assign(**by_arm)


def _select_measured(among: MirnaList, mirnas: set[Mirna], biology: Biology) -> Mapping[Mirna, list[Reagent]]:
    """Return the measured reagents of each of `mirnas`, lowest p-value first. A human hairpin's label gives none."""
    labels = pd.Series(among.results.p_value, among.labels, float).sort_values(kind="stable").index.unique()
    selected: dict[Mirna, list[Reagent]] = defaultdict(list)
    for label in labels:
        for mirna in mirnas.intersection(among.members[label]):
            identity = among.get_identity(label, mirna)
            match = identity.mature_match
            if identity.mature or match.arm or match.is_exact or identity.species != HUMAN:
                selected[mirna].append(select_reagent(identity, biology))
    return selected
