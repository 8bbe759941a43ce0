"""Prefix search over names, and the parents and children of a disease."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.data.entity_index import EntityIndex
from mirprior.names.disease_key import complete_token, compute_search_key, tokenise_name
from mirprior.names.diseases import Disease, resolve_disease, suggest_diseases
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.mirna_syntax import mentions_mirna
from mirprior.names.vocabulary import is_mesh
from mirprior.queries.inputs.identity import HUMAN, LabelResolver

_MAX_SUGGESTIONS = 8
_MIN_PREFIX_LENGTH = 3
_MAX_TOKENS = 8


class _Hit(NamedTuple):
    kind: str
    name: str
    known_links: int


def search_names(index: EntityIndex, text: str) -> pd.DataFrame:
    """Return the diseases and miRNAs that `text` resolves to, and then its completions by count of known links."""
    exact = _find_exact_hits(index, text)
    similar = [_build_mirna_hit(index, name) for name in _complete_mirna(index, text)]
    similar += [_build_disease_hit(index, concept) for concept in _complete_disease(index, text)]
    similar.sort(key=lambda hit: (-hit.known_links, len(hit.name), hit.name))
    if not exact and not similar:
        similar = _find_fuzzy_hits(index, text)
    hits = list(dict.fromkeys(exact + similar))[: max(_MAX_SUGGESTIONS, len(exact))]
    table = pd.DataFrame(hits, columns=_Hit._fields)
    return attach_metadata(table, "search", f"Names like {text!r}", [describe_name(index, text)])


def describe_name(index: EntityIndex, text: str, maps_rodents: bool = False) -> Note | None:
    """Return the resolver's remarks on the miRNA name `text`, such as that it is obsolete. None for other text."""
    if not mentions_mirna(text):
        return None
    identities = LabelResolver(index).resolve(text, None if maps_rodents else HUMAN)
    matches = [identity.match for identity in identities]
    remarks = "; ".join(dict.fromkeys(match.full_note for match in matches if match.full_note))
    if not remarks:
        return None
    names = ", ".join(match.name for match in matches if match.name)
    label = text.strip()
    return Note("names.remark", t"{label} is read as {names} ({remarks})." if names else t"{label} is {remarks}.")


def _find_fuzzy_hits(index: EntityIndex, text: str) -> list[_Hit]:
    """Return the hits for a misspelt `text`. A miRNA's prefix may have typing errors, but its number must match."""
    number = re.fullmatch(r"(?:hsa\W)?[milrnaet]{2,6}\W?(\d+[a-z]?)(?:\W\w+)?", text.strip().lower())
    names = _complete_mirna(index, f"mir{number[1]}") if number else []
    mirnas = [_build_mirna_hit(index, name) for name in sorted(names, key=lambda name: (len(name), name))]
    return mirnas + _resolve_disease_hits(index, suggest_diseases(text, count_evidence=index.count_known_mirnas))


def _find_exact_hits(index: EntityIndex, text: str) -> list[_Hit]:
    matches = [identity.match for identity in LabelResolver(index).resolve(text)]
    mirnas = [name for match in matches if match.status != "unknown" for name in match.choices or [match.name]]
    disease = resolve_disease(text)
    mirna_hits = [_build_mirna_hit(index, name) for name in mirnas if name]
    return mirna_hits + _resolve_disease_hits(index, disease.choices or [text])


def _build_mirna_hit(index: EntityIndex, name: str) -> _Hit:
    row = index.row_by_key.get(name)
    return _Hit("mirna", name, 0 if row is None else int(index.data.known[row].sum()))


def _build_disease_hit(index: EntityIndex, concept: str) -> _Hit:
    return _Hit("disease", index.get_disease_name(concept), index.count_known_mirnas(concept))


def _resolve_disease_hits(index: EntityIndex, names: Iterable[str]) -> list[_Hit]:
    return [_build_disease_hit(index, match.id) for match in map(resolve_disease, names) if match.id]


def _complete_mirna(index: EntityIndex, text: str) -> list[str]:
    prefix = re.sub(r"[^a-z0-9]", "", text.lower()).removeprefix("hsa")
    if len(prefix) < _MIN_PREFIX_LENGTH:
        return []
    names = {mirna.key for mirna in index.data.mirna_records if mirna.status != "ambiguous"}
    if index.mirbase:
        names.update(index.mirbase.mirnas)
    return [name for name in names if name.replace("-", "").removeprefix("hsa").startswith(prefix)]


@lru_cache(maxsize=2)
def _index_concepts(index: EntityIndex) -> dict[str, str]:
    """Return the concepts by search key. Each key has a space before every token."""
    by_key = get_vocabulary().concepts_by_key
    concepts = {key: concept for key, concept in by_key.items() if ":" not in key and is_mesh(concept)}
    concepts |= {compute_search_key(disease.name): disease.key for disease in index.data.disease_records}
    return {f" {key}": concept for key, concept in concepts.items()}


def _complete_disease(index: EntityIndex, text: str) -> set[str]:
    prefixes = sorted(tokenise_name(text)[:_MAX_TOKENS], key=len, reverse=True)
    if not prefixes or len(prefixes[0]) < _MIN_PREFIX_LENGTH:
        return set()
    concepts = _index_concepts(index)
    keys = list(concepts)
    for prefix in prefixes:
        pattern = re.compile("|".join(f" {re.escape(token)}" for token in complete_token(prefix)))
        keys = list(filter(pattern.search, keys))
    return {concepts[key] for key in keys}


class Relative(NamedTuple):
    relation: str
    disease: str
    known_mirnas: int


def list_relatives(index: EntityIndex, disease: Disease) -> list[Relative]:
    """Return the parents and children of `disease`, in descending order of known miRNAs."""
    parents = [key for key, distance in disease.lineage.items() if distance == 1]
    children = {*get_vocabulary().get_children(disease.key), *_index_children(index).get(disease.key, [])}
    relatives = [
        Relative(relation, index.get_disease_name(key), index.count_known_mirnas(key))
        for relation, keys in (("parent", parents), ("child", children))
        for key in keys
    ]
    return sorted(relatives, key=lambda relative: (-relative.known_mirnas, relative.disease))


@lru_cache(maxsize=16)
def _index_children(index: EntityIndex) -> dict[str, list[str]]:
    children: dict[str, list[str]] = {}
    for disease in index.data.disease_records:
        for key, distance in disease.lineage.items():
            if distance == 1:
                children.setdefault(key, []).append(disease.key)
    return children


def tabulate_relatives(index: EntityIndex, name: str) -> pd.DataFrame:
    disease = index.resolve_disease(name).disease
    table = pd.DataFrame(list_relatives(index, disease), columns=Relative._fields)
    return attach_metadata(table, "tree", f"Parents and children of {disease.name}")
