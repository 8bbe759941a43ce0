"""The biology of the molecule that a label names, for `explain`, `profile`, `shortlist` and its report."""

from typing import NamedTuple

import numpy as np

from mirprior.biology.formatting import Statement, build_statements
from mirprior.biology.lookup import Biology, BiologyRecord
from mirprior.biology.sequences import Similarity, compare_sequences
from mirprior.names.mirbase import MatureMirna, Mirna
from mirprior.queries.inputs.identity import HUMAN, SPECIES_NAMES, Identity
from mirprior.queries.inputs.reagents import Reagent, list_arms, select_reagent
from mirprior.sources.reference import mirbase


class MoleculeSummary(NamedTuple):
    reagent: Reagent
    statements: list[Statement]
    arms: list[tuple[MatureMirna, str]]
    """The hairpin's mature miRNAs with their roles, the one that is described first."""


def summarise_molecule(mirna: Mirna, identity: Identity, biology: Biology, preferred_arm: str = "") -> MoleculeSummary:
    reagent = select_reagent(identity, biology, preferred_arm)
    arms = list_arms(mirna, [reagent], biology, "as named")
    return MoleculeSummary(reagent, _describe_biology(reagent, biology), arms)


def describe_similarity(reagent: Reagent) -> str:
    """Return how a rodent's mature miRNA compares with its human counterpart."""
    if reagent.mature is None or reagent.human is None:
        return "listed on the other arm only"
    return compare_sequences(reagent.mature.sequence, reagent.human.sequence).value


def get_biology_record(reagent: Reagent, biology: Biology) -> BiologyRecord | None:
    """Return the record of the human mature miRNA, without any values that belong to another molecule."""
    mirna = reagent.identity.match.name
    matures = biology.get_matures(mirna)
    if not matures:
        return None
    if reagent.human:
        record = biology.get_record(mirna, reagent.human)
        return record._replace(targets=[]) if describe_similarity(reagent) == Similarity.DIFFERENT_SEED else record
    # Patients are counted by hairpin, so only they apply to an arm that miRBase does not list in human.
    return biology.get_record(mirna, matures[0])._replace(
        is_only_mature=False, arm_role="", levels=[], blood_rpm=np.nan, targets=[], rodent_matures={}
    )


def _describe_biology(reagent: Reagent, biology: Biology) -> list[Statement]:
    """Return statements on the human mature miRNA of `reagent`, after one on how the label relates to it."""
    identity, mature, human = reagent
    mirna, source = identity.match.name, mirbase.SOURCE.title
    if mature is None:
        sentence = f"No sequence, expression or targets are given: {identity.mature_match.note}."
        return [Statement("arm", sentence, source)] if identity.mature_match.is_exact else []
    if human is None:
        sentence = f"miRBase 22 lists no {mature.arm} product of {mirna}, the human orthologue of {mature.name}."
        return [Statement("arm", sentence, source)]
    if not biology.get_matures(mirna):  # A saved prediction has its own names, but no biology.
        return []
    human_statements = build_statements(biology.get_record(mirna, human), biology.cohort_titles, mature.sequence)
    if identity.species == HUMAN:
        return human_statements
    sentence = (
        f"{mature.name} is a {SPECIES_NAMES[identity.species]} miRNA. The evidence and biology are those of its "
        f"human orthologue, {human.name} ({describe_similarity(reagent)})."
    )
    return [Statement("species", sentence, source), *human_statements]
