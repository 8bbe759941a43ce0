"""Resolution of a user's label to a human hairpin and a mature miRNA of the user's species. No other module does it."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from mirprior.biology.availability import ensure_available
from mirprior.biology.genes import translate_mirgenedb_label
from mirprior.biology.orthologues import RODENTS, Orthologues, Orthology
from mirprior.data.entity_index import EntityIndex, ResolvedMirna
from mirprior.names.annotations import ISOMIR_NOTE
from mirprior.names.mature import MatureIndex, MatureMatch
from mirprior.names.mirbase import MatureMirna
from mirprior.names.mirna_syntax import ParsedName, guess_mirna, parse_mirna_label
from mirprior.names.mirnas import MirnaMatch, annotate_shared_measurement, resolve_mirna
from mirprior.sources.reference import mirbase

HUMAN = "hsa"
SPECIES_NAMES = {HUMAN: "human", **RODENTS}
SPECIES_CODES = {name: code for code, name in SPECIES_NAMES.items()}


class Identity(NamedTuple):
    """One miRNA that a label denotes."""

    match: MirnaMatch
    """The human hairpin, which the evidence is annotated with."""
    mature_match: MatureMatch = MatureMatch()
    """The mature miRNAs of `species`. A rodent's dominant one comes first."""
    species: str = HUMAN
    counterpart: MatureMirna | None = None
    """The human mature miRNA that corresponds to a rodent's first candidate."""
    is_isomir: bool = False
    unmapped_orthologues: tuple[str, ...] = ()
    """For a rodent's label in a table of another species: the human hairpins that it would map to."""

    @property
    def mature(self) -> MatureMirna | None:
        """The mature miRNA, if the label has only one candidate."""
        return self.mature_match.candidates[0] if len(self.mature_match.candidates) == 1 else None


class LabelResolver:
    """Resolves the labels of one table, with the human names of `index`, or else with those of the local miRBase."""

    def __init__(self, index: EntityIndex | None = None) -> None:
        self._match_label = index.match_mirna if index else partial(resolve_mirna, mirbase=mirbase.load_local_mirbase())
        self._indices = {HUMAN: index.get_mature_index() if index else mirbase.load_mature_index()}
        # Species inference and resolution read the same labels. A cache per instance retains no user input.
        self._parse_label = cache(parse_mirna_label)

    def _get_index(self, species: str) -> MatureIndex:
        """Return the index of `species`. Human names resolve without miRBase, so only a rodent causes a download."""
        if species not in self._indices:
            ensure_available(mirbase.SOURCE)
            self._indices[species] = mirbase.load_mature_index(species)
        return self._indices[species]

    @cached_property
    def _orthologies(self) -> Mapping[str, Orthology]:
        return Orthologues().by_accession

    def get_label_species(self, label: str) -> str | None:
        """Return the code of the species of `label`, or None if it names several, or none of human, mouse and rat."""
        species = {self._get_species(parsed) for parsed in self._parse_label(label)}
        return species.pop() if len(species) == 1 and species <= SPECIES_NAMES.keys() else None

    def is_rodent_only(self, label: str) -> bool:
        """Return whether `label` has no species prefix, and miRBase has that name in mouse or rat but not in human."""
        names, human = self._parse_label(label), self._get_index(HUMAN)
        if len(names) != 1 or names[0].has_species_prefix or names[0].accession or not human.by_accession:
            return False
        if human.resolve(names) or self._match_label(label)[0].status != "unknown":
            return False
        return any(self._get_index(species).resolve([names[0].replace_species(species)]) for species in RODENTS)

    def resolve(self, label: str, species: str | None = None) -> list[Identity]:
        """Return an identity for each miRNA that `label` measures.

        `species` is the code of the table's species, and by default that of `label`.
        """
        if translated := translate_mirgenedb_label(label):
            return _add_note(self._resolve_human(translated, parse_mirna_label(translated)), "MirGeneDB's name")
        species = species or self.get_label_species(label) or HUMAN
        by_species: dict[str, list[ParsedName]] = {}
        for parsed in self._parse_label(label):
            if not (parsed.has_species_prefix or parsed.accession):
                parsed = parsed.replace_species(species)
            name_species = self._get_species(parsed)
            by_species.setdefault(name_species, []).append(parsed.replace_species(name_species))
        if not by_species:
            return [_suggest_name(label)]

        note = "named for several species" if len(by_species) > 1 else ""
        if species in RODENTS and species in by_species:
            identities = self._resolve_rodent(by_species[species], species)
            return _add_note(identities, note) or [self._reject_rodent(label, species)]
        if HUMAN in by_species:
            return _add_note(self._resolve_human(label, by_species[HUMAN]), note)
        prefix, parsed_names = next(iter(by_species.items()))
        if prefix in RODENTS and (identities := self._resolve_rodent(parsed_names, prefix)):
            return [_describe_unmapped(identities)]
        if self._species_codes and prefix not in self._species_codes:
            return [_suggest_name(label.lower().partition(prefix)[2])]
        return [Identity(match) for match in self._match_label(label)]

    @cached_property
    def _species_codes(self) -> frozenset[str]:
        return mirbase.read_species_codes(mirbase.SOURCE.directory) if mirbase.SOURCE.is_present else frozenset()

    def _get_species(self, parsed: ParsedName) -> str:
        """Return the species code of `parsed`. For an accession without a prefix, it is looked up in miRBase."""
        accession = parsed.accession or ("" if parsed.has_species_prefix else parsed.qualifier)
        if accession.startswith("MI"):
            for species in SPECIES_NAMES:
                index = self._get_index(species)
                if accession in index.by_accession or accession in index.by_precursor:
                    return species
        return parsed.species

    def _resolve_human(self, label: str, parsed_names: Sequence[ParsedName]) -> list[Identity]:
        matures = self._get_index(HUMAN).resolve(parsed_names)
        identities = []
        for match in self._match_label(label):
            mature = matures.get(match.name, MatureMatch(arm=match.arm))
            identities.append(Identity(_annotate_arm(match, mature), mature, is_isomir=_is_isomir(parsed_names)))
        return identities

    def _resolve_rodent(self, parsed_names: Sequence[ParsedName], species: str) -> list[Identity]:
        """Return the human orthologues, or one `non_human` identity. Empty if miRBase lacks the names."""
        index, rodent = self._get_index(species), RODENTS[species]
        mapped: dict[str, Identity] = {}
        rodent_only = []
        for hairpin, mature in index.resolve(parsed_names).items():
            candidates = mature.candidates or index.by_precursor[hairpin][hairpin]
            candidates = sorted(candidates, key=lambda candidate: not self._orthologies[candidate.accession].is_major)
            mature = mature._replace(candidates=tuple(candidates) if mature.candidates else ())
            counterparts = self._orthologies[candidates[0].accession].counterparts
            for name, human in counterparts.items():
                note = f"orthologue of the {rodent}'s {hairpin}"
                if mature.candidates:
                    sequence = "the same" if human and human.sequence == candidates[0].sequence else "another"
                    note = f"orthologue of the {rodent}'s {candidates[0].name}, with {sequence} sequence"
                match = _annotate_arm(self._match_label(name)[0]._replace(note=note), mature)
                match = match.append_note(parsed_names[-1].annotation)
                counterpart = human if mature.candidates else None
                mapped.setdefault(name, Identity(match, mature, species, counterpart, _is_isomir(parsed_names)))
            if not counterparts:
                match = MirnaMatch("non_human", note=f"a {rodent} miRNA with no human orthologue")
                rodent_only.append(Identity(match, mature, species))
        matches = annotate_shared_measurement([identity.match for identity in mapped.values()])
        identities = [identity._replace(match=match) for identity, match in zip(mapped.values(), matches, strict=True)]
        return identities or rodent_only[:1]

    def _reject_rodent(self, label: str, species: str) -> Identity:
        rodent = RODENTS[species]
        if not self._get_index(species).by_accession:
            return Identity(MirnaMatch("unknown", note=f"not human ({species}), and cannot be mapped without miRBase"))
        match = MirnaMatch("unknown", note=f"not a {rodent} miRNA in miRBase 22")
        if self._match_label(label)[0].status == "resolved":
            match = match.append_note("if you mean the human one, start its name with hsa-")
        return Identity(match)


def resolve_subject(label: str, index: EntityIndex) -> tuple[ResolvedMirna, Identity]:
    """Resolve the miRNA that a query is about, in the species of `label`, or raise UnresolvedNameError."""
    ensure_available(mirbase.SOURCE)
    identities = LabelResolver(index).resolve(label)
    return index.resolve_mirna(label, [identity.match for identity in identities]), identities[0]


def _annotate_arm(match: MirnaMatch, mature: MatureMatch) -> MirnaMatch:
    return match._replace(arm=mature.arm).append_note(mature.note)


def _add_note(identities: Sequence[Identity], note: str) -> list[Identity]:
    return [identity._replace(match=identity.match.append_note(note)) for identity in identities]


def _is_isomir(parsed_names: Sequence[ParsedName]) -> bool:
    return any(parsed.annotation == ISOMIR_NOTE for parsed in parsed_names)


def _suggest_name(label: str) -> Identity:
    guess = guess_mirna(label)
    return Identity(MirnaMatch("unknown", note="not a miRNA name" + (f"; did you mean {guess}?" if guess else "")))


def _describe_unmapped(identities: Sequence[Identity]) -> Identity:
    """Return the identity of a rodent label in a human table, where it is a spike-in or a cross-species probe."""
    species = identities[0].species
    names = tuple(identity.match.name for identity in identities if identity.match.name)
    note = f"; its human orthologue is {', '.join(names)}" if names else ", and has no human orthologue"
    match = MirnaMatch("non_human", note=f"not human ({species}){note}")
    return Identity(match, species=species, unmapped_orthologues=names)
