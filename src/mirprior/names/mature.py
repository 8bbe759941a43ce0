"""Resolution of a name to the accession of a mature miRNA, within one species of miRBase."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mirprior.names.annotations import ISOMIR_NOTE
from mirprior.names.mirbase import Hairpin, MatureMirna, get_pooled_name
from mirprior.names.mirna_syntax import ParsedName, parse_mirna

OTHER_ARM = {"5p": "3p", "3p": "5p"}

type MatureByHairpin = Mapping[str, Sequence[MatureMirna]]
"""Mature miRNAs, by the pooled name of their hairpin."""


class MatureMatch(NamedTuple):
    """The mature miRNAs of one hairpin that a label can denote."""

    candidates: tuple[MatureMirna, ...] = ()
    """Never on another arm than `arm`. Empty with `is_exact` if miRBase lists no such mature miRNA."""
    arm: str = ""
    """The arm that the label specifies, or empty."""
    is_exact: bool = False
    """Whether the label identifies one molecule. Otherwise any choice among `candidates` is an assumption."""
    note: str = ""
    is_isomir: bool = False
    """Whether the label's sequence is a variant of the canonical one."""


class MatureIndex(NamedTuple):
    by_accession: Mapping[str, MatureByHairpin]
    """For each current mature accession."""
    by_precursor: Mapping[str, MatureByHairpin]
    """For the accession, and each current, former and pooled name, of each current hairpin."""
    accessions: Mapping[str, Sequence[str]]
    """For each current or former mature name, normalised. The accession that had the name last comes first."""
    unsuffixed: frozenset[str]
    """The accessions that have ever had a name with no arm and no star."""

    @classmethod
    def from_json(cls, stored: list[Any]) -> MatureIndex:
        def parse_entry(entry: Mapping[str, Any]) -> MatureByHairpin:
            return {hairpin: list(map(MatureMirna._make, rows)) for hairpin, rows in entry.items()}

        by_accession, by_precursor = ({key: parse_entry(entry) for key, entry in table.items()} for table in stored[:2])
        return cls(by_accession, by_precursor, stored[2], frozenset(stored[3]))

    def to_json(self) -> list[Any]:
        return [self.by_accession, self.by_precursor, self.accessions, sorted(self.unsuffixed)]

    def get_accession(self, name: str) -> str | None:
        """Return the accession that last had the mature name `name`, for joining a reference source."""
        return next(iter(self._find_accessions(parsed)), None) if (parsed := parse_mirna(name)) else None

    def get_unsuffixed_arm(self, hairpin: str) -> str:
        """Return the arm that was once named without a suffix: 5p for mir-21. Empty if neither or both were."""
        candidates = self.by_precursor.get(hairpin, {}).get(hairpin, ())
        arms = {mature.arm for mature in candidates if mature.accession in self.unsuffixed}
        return arms.pop() if len(arms) == 1 else ""

    def resolve(self, parsed_names: Sequence[ParsedName]) -> dict[str, MatureMatch]:
        """Return a match for each hairpin that the `parsed_names` of one label denote, by pooled name."""
        matches: dict[str, list[MatureMatch]] = defaultdict(list)
        for parsed in parsed_names:
            resolved = self._resolve_name(parsed)
            if parsed.shared_arm and not all(match.is_exact for match in resolved.values()):
                resolved = self._resolve_name(parsed._replace(arm=parsed.shared_arm, text=""))
            if not resolved and not parsed.arm:  # The name may be a family's.
                resolved = _match_exactly(self.by_accession.get(parsed.qualifier, {}))
            for hairpin, match in resolved.items():
                matches[hairpin].append(self._apply_qualifier(match, hairpin, parsed.qualifier))
        return {hairpin: _merge_matches(hairpin_matches) for hairpin, hairpin_matches in matches.items()}

    def _apply_qualifier(self, match: MatureMatch, hairpin: str, qualifier: str) -> MatureMatch:
        """Replace an inexact `match` with the miRNA whose accession or sequence, even if trimmed, is `qualifier`."""
        if match.is_exact or not qualifier or qualifier in self.by_precursor:
            return match
        sequence = qualifier.replace("T", "U")
        candidates = _drop_duplicates(
            mature
            for mature in self.by_precursor[hairpin][hairpin]
            if match.arm in ("", mature.arm) and (mature.accession == qualifier or mature.sequence[2:16] in sequence)
        )
        if len(candidates) != 1:
            return match if candidates else match._replace(note=f"{qualifier} is not a mature miRNA of this hairpin")
        is_isomir = candidates[0].accession != qualifier and not sequence.startswith(candidates[0].sequence[:16])
        return MatureMatch(candidates, candidates[0].arm, True, ISOMIR_NOTE if is_isomir else "", is_isomir)

    def _resolve_name(self, parsed: ParsedName) -> dict[str, MatureMatch]:
        if parsed.accession in self.by_accession:
            return _match_exactly(self.by_accession[parsed.accession])
        if parsed.accession:
            return _match_hairpins(self.by_precursor.get(parsed.accession, {}))

        precursor = self.by_precursor.get(parsed.hairpin) or self.by_precursor.get(parsed.stem, {})
        specifies_arm = bool(parsed.arm or parsed.star)
        if parsed.copy in ("3", "5") and not specifies_arm and parsed.hairpin not in self.by_precursor:
            note = f"there is no genomic copy {parsed.copy}, so write -{parsed.copy}p if the arm is meant"
            return dict.fromkeys(precursor, MatureMatch(is_exact=True, note=note))
        if precursor and parsed.is_precursor and not specifies_arm:
            return _match_hairpins(precursor)
        accessions = self._find_accessions(parsed)
        if current := [accession for accession in accessions if accession in self.by_accession]:
            return self._match_accessions(current, may_be_hairpin=bool(precursor) and not specifies_arm)
        if not specifies_arm:
            return _match_hairpins(precursor)
        if accessions:
            withdrawn = MatureMatch((), parsed.arm, True, "this mature miRNA was withdrawn from miRBase")
            return dict.fromkeys(precursor, withdrawn)
        return {
            hairpin: _match_arm(candidates, parsed.arm or OTHER_ARM.get(self.get_unsuffixed_arm(hairpin), ""))
            for hairpin, candidates in precursor.items()
        }

    def _find_accessions(self, parsed: ParsedName) -> Sequence[str]:
        keys = [parsed.text, parsed.mature_name]
        if parsed.arm:  # After an arm, a star only marks it as the minor one.
            keys.append(parsed._replace(star=False).mature_name)
        if parsed.hairpin not in self.by_precursor:  # R numbers a duplicate name, as if it were a genomic copy.
            keys.append(parsed._replace(copy="").mature_name)
        return next((self.accessions[key] for key in keys if key in self.accessions), ())

    def _match_accessions(self, accessions: Sequence[str], may_be_hairpin: bool) -> dict[str, MatureMatch]:
        """Match the latest of a name's `accessions`. `miR-21` named the 5p arm, but is also used for the hairpin."""
        matches = _match_exactly(self.by_accession[accessions[0]])
        for hairpin, match in matches.items():
            if len(accessions) > 1:
                earlier = next(iter(self.by_accession[accessions[1]].values()))[0]
                note = f"miRBase has used this name for {earlier.name} and later for {match.candidates[0].name}"
                matches[hairpin] = MatureMatch(match.candidates, note=note)
            elif may_be_hairpin and _has_arm_suffix(match.candidates[0]):
                matches[hairpin] = MatureMatch(match.candidates)
        return matches


def _has_arm_suffix(mature: MatureMirna) -> bool:
    return mature.name.endswith(("-5p", "-3p"))


def _match_exactly(by_hairpin: MatureByHairpin) -> dict[str, MatureMatch]:
    return {hairpin: MatureMatch((mature,), mature.arm, True) for hairpin, (mature, *_) in by_hairpin.items()}


def _match_hairpins(precursor: MatureByHairpin) -> dict[str, MatureMatch]:
    """A hairpin identifies a molecule only if its sole mature miRNA is named after it, as for miR-1246."""
    matches = {}
    for hairpin in precursor:
        candidates = _drop_duplicates(precursor[hairpin])
        is_exact = len(candidates) == 1 and not _has_arm_suffix(candidates[0])
        matches[hairpin] = MatureMatch(candidates, candidates[0].arm if is_exact else "", is_exact)
    return matches


def _match_arm(candidates: Sequence[MatureMirna], arm: str) -> MatureMatch:
    """`arm` is empty for a star that miRBase's history does not assign to an arm."""
    if not arm:
        return MatureMatch((), "", True, "miRBase does not say which arm the star means, so write -5p or -3p")
    on_arm = _drop_duplicates(mature for mature in candidates if mature.arm == arm)
    if len(on_arm) > 1:
        return MatureMatch(on_arm, arm, note=f"may be {' or '.join(mature.name for mature in on_arm)}")
    return MatureMatch(on_arm, arm, True, "" if on_arm else f"miRBase 22 lists no {arm} product of this hairpin")


def _drop_duplicates(candidates: Iterable[MatureMirna]) -> tuple[MatureMirna, ...]:
    return tuple({mature.accession: mature for mature in candidates}.values())


def _merge_matches(matches: Sequence[MatureMatch]) -> MatureMatch:
    """Merge the `matches` of one hairpin. In `hsa-mir-675_hsa-miR-675-5p`, the more specific name takes precedence."""

    def get_specificity(match: MatureMatch) -> tuple[bool, bool, bool]:
        return bool(match.arm) or match.is_exact, match.is_exact, len(match.candidates) == 1

    max_specificity = max(map(get_specificity, matches))
    best = list(dict.fromkeys(match for match in matches if get_specificity(match) == max_specificity))
    if len(best) == 1:
        return best[0]
    arms = {match.arm for match in best}
    candidates = _drop_duplicates(mature for match in best for mature in match.candidates)
    return MatureMatch(candidates, arms.pop() if len(arms) == 1 else "")


def build_mature_index(hairpins: Iterable[Hairpin], history: Mapping[str, Sequence[str]]) -> MatureIndex:
    """Index one species. `history` has each accession's names, oldest first. A current name overrides a former one."""
    by_accession: dict[str, dict[str, list[MatureMirna]]] = defaultdict(dict)
    current: dict[str, dict[str, list[MatureMirna]]] = defaultdict(lambda: defaultdict(list))
    former: dict[str, dict[str, list[MatureMirna]]] = defaultdict(lambda: defaultdict(list))
    for hairpin in hairpins:
        name = get_pooled_name(hairpin.name)
        for mature in hairpin.mature_mirnas:
            by_accession[mature.accession][name] = [mature]
        for key in {hairpin.accession, hairpin.name.lower(), name}:
            current[key][name] += hairpin.mature_mirnas
        aliases = history.get(hairpin.accession, ())
        for key in {*map(str.lower, aliases), *map(get_pooled_name, aliases)}:
            former[key][name] += hairpin.mature_mirnas

    # miRBase gives no dates. Of two accessions that have had a name, the earlier was renamed more often since.
    rename_counts_by_name: dict[str, dict[str, int]] = defaultdict(dict)
    unsuffixed = set()
    for accession, names in history.items():
        if accession.startswith("MIMAT"):
            for version, parsed in enumerate(map(parse_mirna, names), 1):
                if parsed:
                    rename_counts_by_name[parsed.text][accession] = len(names) - version
                    if not (parsed.arm or parsed.star):
                        unsuffixed.add(accession)
    accessions = {}
    for key, rename_counts in rename_counts_by_name.items():
        ordered = sorted(rename_counts, key=lambda accession: (accession not in by_accession, rename_counts[accession]))
        is_current_name = rename_counts[ordered[0]] == 0
        accessions[key] = ordered[:1] if is_current_name else ordered
    return MatureIndex(dict(by_accession), dict(former | current), accessions, frozenset(unsuffixed))
