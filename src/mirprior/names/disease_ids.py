"""Disease IDs of other vocabularies, such as OMIM:114480. Their cross-reference table is loaded on first use."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

CROSS_REFERENCES_PATH = Path(__file__).with_name("disease_ids.json.gz")
_NAMESPACES = ("DOID", "EFO", "GARD", "HP", "MEDDRA", "MEDGEN", "MIRPRIOR", "MONDO", "NORD", "OMIMPS", "ONCOTREE")
"""Those that have no alias."""
_NAMESPACE_ALIASES = {
    "ICD10": ["ICD10CM", "ICD10WHO"],
    "ICD9": ["ICD9CM"],
    "MESH": ["MSH"],
    "NCIT": ["NCI"],
    "OMIM": ["MIM"],
    "ORPHANET": ["ORPHA", "ORDO"],
    "SCTID": ["SNOMEDCT", "SNOMED"],
    "UMLS": ["UMLS_CUI"],
}
_NAMESPACE_BY_ALIAS = {alias: namespace for namespace, aliases in _NAMESPACE_ALIASES.items() for alias in aliases}
_PREFIX = "|".join(sorted([*_NAMESPACES, *_NAMESPACE_ALIASES, *_NAMESPACE_BY_ALIAS], key=len, reverse=True))
# A code with no digit requires the colon. Otherwise any word that starts with a prefix would be an ID.
_IDENTIFIER = re.compile(rf"(?:HTTPS?://\S+/)?({_PREFIX})(?:[:_ #]*([A-Z]?\d[\dA-Z.-]*)|:([A-Z][\dA-Z-]*))")
_UNPREFIXED_MESH_ID = re.compile(r"D\d{6,9}|C\d{6}|C000\d{6}")


def normalise_id(text: str) -> str:
    """Return the stored form of an ID: "OMIM:114480" for "mim 114480", and "D008175" unprefixed. Empty for a name."""
    text = re.sub(r"^ICD-", "ICD", text.strip().upper())
    match = _IDENTIFIER.fullmatch(f"MESH:{text}" if _UNPREFIXED_MESH_ID.fullmatch(text) else text)
    if not match:
        return ""
    namespace, code = _NAMESPACE_BY_ALIAS.get(match[1], match[1]), match[2] or match[3]
    return code if namespace == "MESH" and code.startswith("D") else f"{namespace}:{code}"


def resolve_cross_reference(identifier: str) -> list[str]:
    """Return the concepts for `identifier`, which is a result of `normalise_id`."""
    return _load_cross_references().get(identifier, "").split()


@cache
def _load_cross_references() -> dict[str, str]:
    return json.loads(gzip.decompress(CROSS_REFERENCES_PATH.read_bytes()))
