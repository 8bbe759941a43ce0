"""Resolution of a miRNA label to pooled hairpins. Without miRBase, only the nomenclature rules are applied."""

from collections import defaultdict
from typing import NamedTuple

from mirprior.names.mirbase import Family, MirBase, Mirna
from mirprior.names.mirna_syntax import ParsedName, parse_mirna_label
from mirprior.names.resolution import Status

_FAMILY_NOTE = "a family"
_LET_7 = Family([f"hsa-let-7{letter}" for letter in "abcdefgi"])
_NEEDS_MIRBASE_NOTE = "needs miRBase: run `mirprior data fetch mirbase-22`"


class MirnaMatch(NamedTuple):
    status: Status
    name: str = ""
    id: str = ""
    arm: str = ""
    note: str = ""
    """Plain text, for a cell of a result."""
    choices: tuple[str, ...] = ()

    @property
    def full_note(self) -> str:
        return f"{self.note}: {', '.join(self.choices)}" if self.choices else self.note

    def append_note(self, note: str) -> MirnaMatch:
        return self._replace(note="; ".join(filter(None, [self.note, note])))


def get_mirna_family(name: str, mirbase: MirBase | None) -> Family | None:
    if name == "hsa-let-7":
        return _LET_7
    return mirbase.families.get(name) if mirbase else None


def resolve_mirna(text: str, mirbase: MirBase | None) -> list[MirnaMatch]:
    """Return a match for each miRNA in the label `text`. There are several if one probe measures several miRNAs."""
    parsed_names = parse_mirna_label(text)
    if not parsed_names:
        return [MirnaMatch("unknown", note="not a miRNA name")]
    matches: dict[str, MirnaMatch] = {}
    arms: dict[str, set[str]] = defaultdict(set)
    # A probe for one miRNA of several species resolves to the human one.
    for parsed in [parsed for parsed in parsed_names if parsed.species == "hsa"] or parsed_names:
        for match in _resolve_hairpins(parsed, mirbase):
            if match.name and (note := parsed.annotation or ("spelling repaired" if parsed.is_repaired else "")):
                match = match.append_note(note)
            key = match.name or parsed.hairpin or parsed.accession
            arms[key].update(filter(None, [match.arm]))
            matches[key] = matches.get(key, match)._replace(arm="".join(arms[key]) if len(arms[key]) == 1 else "")
    # In hsa-mir-18a_hsa-miR-18, the hairpin specifies the member of the family.
    specific_matches = [match for match in matches.values() if matches.keys().isdisjoint(match.choices)]
    return annotate_shared_measurement(specific_matches)


def annotate_shared_measurement(matches: list[MirnaMatch]) -> list[MirnaMatch]:
    note = f"one measurement of {len(matches)} miRNAs"
    return matches if len(matches) == 1 else [match.append_note(note) for match in matches]


def _resolve_hairpins(parsed: ParsedName, mirbase: MirBase | None) -> list[MirnaMatch]:
    """Resolve `parsed`, to several hairpins if it is a mature miRNA named after a family whose members all yield it."""
    match = _resolve_name(parsed, mirbase)
    accession = parsed.accession or parsed.qualifier
    if mirbase and match.choices and (accession or parsed.arm or parsed.star):
        referents = mirbase.by_alias.get(accession or parsed._replace(copy="").mature_name, ())
        if arms := {name: parsed.arm or arm for name, arm in referents}:
            return [_resolve_name(ParsedName(name, arm=arm), mirbase) for name, arm in arms.items()]
    return [match]


def _resolve_name(parsed: ParsedName, mirbase: MirBase | None) -> MirnaMatch:
    if parsed.species != "hsa":
        return MirnaMatch("non_human", note=f"not human ({parsed.species})")
    is_known_copy = bool(mirbase and parsed.copy and parsed.hairpin in mirbase.by_alias)
    if parsed.is_cluster and not is_known_copy:
        return MirnaMatch("ambiguous", note="a cluster; name its members")
    if (family := get_mirna_family(parsed.stem, mirbase)) and not is_known_copy:
        return MirnaMatch("ambiguous", note=_FAMILY_NOTE, choices=tuple(family.members))
    if mirbase:
        return _resolve_alias(parsed, mirbase)
    if parsed.accession:
        return MirnaMatch("unknown", note=_NEEDS_MIRBASE_NOTE)
    note = f"the arm {_NEEDS_MIRBASE_NOTE}" if parsed.star else ""
    return MirnaMatch("resolved", parsed.stem, arm=parsed.arm, note=note)


def _resolve_alias(parsed: ParsedName, mirbase: MirBase) -> MirnaMatch:
    suffix = f"-{parsed.arm}" if parsed.arm else ("*" if parsed.star else "")
    aliases = (parsed.accession, parsed.hairpin + suffix, parsed.stem + suffix, parsed.hairpin, parsed.stem)
    referents = next((mirbase.by_alias[alias] for alias in aliases if alias in mirbase.by_alias), [])
    names = tuple(dict.fromkeys(name for name, _ in referents))
    if parsed.stem in names:
        names = (parsed.stem,)
    if not names:
        return MirnaMatch("unknown", note="not a human miRNA in miRBase 22")
    if len(names) > 1:
        return MirnaMatch("ambiguous", note=_FAMILY_NOTE, choices=names)

    mirna = mirbase.mirnas[names[0]]
    implied_arms = {arm for name, arm in referents if name == mirna.name and (parsed.star or parsed.accession)}
    arm = parsed.arm or (implied_arms.pop() if len(implied_arms) == 1 else "")
    note = ""
    if mirna.status == "withdrawn":
        note = "withdrawn from miRBase"
    elif parsed.stem and parsed.stem != mirna.name:
        note = "former name"
    return MirnaMatch(mirna.status, mirna.name, ";".join(mirna.accessions), arm, note)


def resolve_mirna_records(label: str, mirbase: MirBase | None) -> list[tuple[Mirna, str]]:
    """Return each miRNA of a data file's `label`, with its arm. A label that does not resolve gets a record too."""
    parsed_names = parse_mirna_label(label)
    fallback_name = label
    if len(parsed_names) == 1 and (parsed := parsed_names[0]).stem:
        is_family = get_mirna_family(parsed.stem, mirbase) and not parsed.is_cluster
        fallback_name = parsed.stem if is_family else parsed.hairpin
    matches = {match.name: match._replace(name=match.name or fallback_name) for match in resolve_mirna(label, mirbase)}
    return [(get_mirna_record(match, mirbase), match.arm) for match in matches.values()]


def get_mirna_record(match: MirnaMatch, mirbase: MirBase | None) -> Mirna:
    return mirbase.mirnas[match.name] if mirbase and match.id else Mirna(match.name, match.name, match.status)
