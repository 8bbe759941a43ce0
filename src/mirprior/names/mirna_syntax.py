"""A parser that normalises the variants of a miRNA name to miRBase's grammar."""

import re
import unicodedata
from typing import NamedTuple

from mirprior.base.limits import MAX_NAME_LENGTH
from mirprior.names.annotations import split_annotation

_ACCESSION = re.compile(r"(mi\d{7}|mimat\d{7})(?:-\d+)?")
_NAME = re.compile(
    r"""(?:(?P<species>(?!mir|let)(?:[a-z]{3}|[a-z]{3,4}\d{0,2}(?=-)))-?)??
        (?:pr[ei]-)?(?:(?:micro-?rna|mi-?rna|mirn|mir)s?-?(?P<let>let-?)?|(?P<bare_let>let)-?)
        (?P<number>\d+)(?:-(?!as|st|pr|x-))?(?P<letters>[ab]?[a-z](?![a-z]))?
        (?:-?(?P<copy>\d+)(?![\dp]))?(?P<antisense>-as)?
        (?:-?(?P<arm>[35])-?p)?(?P<star>\*|-?star)?
        (?:(?<=p)-\d{1,2}|(?<=p)-2-[35]p|-pre(?:c|cursor)?|-pri?)?""",
    re.VERBOSE,
)
_NON_HUMAN_NAME = re.compile(r"(?!hsa|has|mir|let|pre|pri)[a-z]{3,4}\d{0,2}-(mir|let|lin|lsy|bantam)(?![a-z]).*")
_PLATFORM_PREFIX = re.compile(
    r"""^(?: hp-                          # Affymetrix's hairpin probes
           | v\d\d-                       # the miRBase release of a probe
           | x?\d{6,7}-                   # a TaqMan assay
           | (?:mature|star),-?(?=mimat)  # GDC's regions
    )""",
    re.VERBOSE,
)
_PLATFORM_SUFFIX = re.compile(
    r"""(?: (?:-[sx])?-st                 # Affymetrix
          | -v\d\d-\d                     # Agilent: the last miRBase release that had the name
          | -\(?\d{6,7}(?:-mir|-mat)?\)?  # a TaqMan assay
          | -?\|-?0(?:-\d+)?              # NanoString's background correction
          | -mi?rna                       # nSolver's analyte type
    )$""",
    re.VERBOSE,
)
_WORD_BEFORE_NAME = re.compile(r"\s*(?!hsa|has|mmu|rno|mir|let|pre|pri)[a-z]{3,4}\d{0,2}\s+(?:mi|let)", re.IGNORECASE)
"""In "both miR-21", the first word is not a species code."""
_MIRGENEDB_GENE = re.compile(r"(?:mir|let)-\d+-[pov]\d")
"""MirGeneDB numbers a family's genes differently: its Mir-10-P2a is miRBase's mir-100."""
_NAME_START = re.compile(
    r"(?:micro-?rna|mi-?rna|mirn?)s?[\W_]?(?:let[\W_]?)?\d|(?<![a-z])let[\W_]?7|mi(?:mat)?\d{7}|(?<![a-z])mir-[a-z]",
    re.IGNORECASE,
)
_EMBEDDED_NAME = re.compile(
    r"(?:(?<![a-z])[a-z]{3}-)?(?:micro-?rna|mi-?rna|mir|let)-?\d+(?:[ab]?[a-z])?(?![a-z\d])(?:(?:-\d)?-[35]p)?"
)
_TRANSPOSITIONS = {"mri": "mir", "imr": "mir", "lte": "let", "elt": "let"}
_TRANSPOSED_PREFIX = re.compile(rf"(?<![a-z])(?:{'|'.join(_TRANSPOSITIONS)})(?=-\d)")
"""The dash excludes genes such as MRI1."""
_SHORTHAND = re.compile(r"-?(?:(?P<numbered>\d{1,5}[a-z]{0,2})|[a-z])(?:-\d)?(?:-[35]p)?\*?(?:/[\w/-]+)?")
_NAME_SEPARATOR = re.compile(
    r"[/+|;,$]|(?:(?<=[\dp*])|(?<=\d[a-z])|(?<=\d[a-z]{2})|(?<=-as))[_:]+(?=(?:[a-z]{3}[-._])?(?:mir|let))",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(r"[\s|:_(]+(mi(?:mat)?\d{7}|[acgtu]{16,30}$)")
_MATURE_STYLE = re.compile(r"iR|(?i:rna|(?<!mir)let)")
"""miRBase writes miR-21 for a mature miRNA, mir-21 for its hairpin, and HGNC MIR21 for the gene."""
_PRECURSOR_MARK = re.compile(r"(?<![a-z])(?:hp|pr[ei]c?|precursor)(?![a-z])")
_ARM_IN_BRACKETS = re.compile(r"\s?\(-?([35]p)\)")
_DASHES = re.compile("[\\s._\N{MINUS SIGN}\N{HYPHEN}-\N{HORIZONTAL BAR}-]+")
_INVISIBLE = re.compile("[\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}]")
_STANDARD_CHARACTERS = re.compile(r">?[A-Za-z0-9 *-]+")
_MAX_COPY_NUMBER = 12


class ParsedName(NamedTuple):
    """The components of a name. `hsa-miR-16-1-3p` has stem `hsa-mir-16`, copy `1` and arm `3p`."""

    stem: str = ""
    copy: str = ""
    arm: str = ""
    star: bool = False
    accession: str = ""
    species: str = "hsa"
    is_repaired: bool = False
    has_species_prefix: bool = False
    is_precursor: bool = False
    """Whether it is written as a hairpin or gene, and not as a mature miRNA."""
    text: str = ""
    """The whole name, normalised. It keeps suffixes that the other fields drop, as in mmu-miR-3102-5p.2."""
    qualifier: str = ""
    """An accession or a mature sequence after the name, in upper case."""
    shared_arm: str = ""
    """The arm of a later name in the same label: 5p for the first name of miR-34b/c-5p."""
    annotation: str = ""
    """The note on a suffix that was removed, from `split_annotation`."""

    @property
    def hairpin(self) -> str:
        return f"{self.stem}-{self.copy}" if self.copy else self.stem

    @property
    def mature_name(self) -> str:
        return f"{self.hairpin}{'-' + self.arm if self.arm else ''}{'*' if self.star else ''}"

    def replace_species(self, species: str) -> ParsedName:
        """Return the same name in the species with the miRBase code `species`."""
        stem, text = (name and species + name.removeprefix(self.species) for name in (self.stem, self.text))
        return self._replace(stem=stem, text=text, species=species)

    @property
    def is_cluster(self) -> bool:
        """`miR-17-92` names a cluster of miRNAs, not the 92nd copy of one."""
        return bool(self.copy) and int(self.copy) > _MAX_COPY_NUMBER


def parse_mirna(text: str) -> ParsedName | None:
    """Return the components of `text`, or None if it is not one miRNA name."""
    if len(text) > MAX_NAME_LENGTH or _WORD_BEFORE_NAME.match(text):
        return None
    text, annotation = split_annotation(text)
    normalised, qualifier = _normalise(text)
    name_text = _PLATFORM_SUFFIX.sub("", _PLATFORM_PREFIX.sub("", normalised))
    if accession := _ACCESSION.fullmatch(name_text):
        return ParsedName(accession=accession[1].upper(), annotation=annotation)
    match = _NAME.fullmatch(name_text)
    if not match or _MIRGENEDB_GENE.search(name_text):
        if not _NON_HUMAN_NAME.fullmatch(name_text):
            return None
        return ParsedName(name_text, species=name_text.partition("-")[0], has_species_prefix=True)
    prefix = None if match["species"] in ("pre", "pri") else match["species"]
    species = "hsa" if prefix in (None, "has") else prefix
    family = f"{species}-{'let' if match['let'] or match['bare_let'] else 'mir'}"
    stem, copy = f"{family}-{match['number']}{match['letters'] or ''}", match["copy"] or ""
    if match["antisense"]:
        stem, copy = f"{stem}-{copy}-as" if copy else f"{stem}-as", ""
    return ParsedName(
        stem=stem,
        copy=copy,
        arm=f"{match['arm']}p" if match["arm"] else "",
        star=bool(match["star"]),
        species=species,
        is_repaired=prefix == "has" or not _STANDARD_CHARACTERS.fullmatch(text.strip()),
        has_species_prefix=prefix is not None,
        is_precursor=not _MATURE_STYLE.search(text) or bool(_PRECURSOR_MARK.search(normalised)),
        text=f"{family}-{name_text[match.start('number') :]}",
        qualifier=qualifier,
        annotation=annotation,
    )


def _normalise(text: str) -> tuple[str, str]:
    """Return `text` in lower case, with one dash for each run of punctuation, and its qualifier."""
    name_text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).strip().lower().lstrip("> ")
    qualifier = ""
    if not name_text.startswith(("mature,", "star,")) and (match := _QUALIFIER.search(name_text)):
        name_text, qualifier = name_text[: match.start()], match[1].upper()
    name_text = _ARM_IN_BRACKETS.sub(r"-\1", re.sub(r"^(human|homo sapiens)\s", "hsa-", name_text))
    name_text = name_text.replace("~", "-").replace("#", "*")  # TaqMan writes the star as #.
    return _DASHES.sub("-", name_text).strip("-"), qualifier


def parse_mirna_label(text: str) -> list[ParsedName]:
    """Return the names in `text`, such as `hsa-miR-192-5p/215-5p` or `miR-34b/c`. Empty if any is invalid."""
    if len(text) > MAX_NAME_LENGTH:
        return []
    first, *rest = (part.strip() for part in _NAME_SEPARATOR.split(text))
    single = parse_mirna(text)
    if single and (single.species == "hsa" or single.text or not rest):  # A viral name may have any suffix.
        return [single]
    if not (leading := parse_mirna(first)):
        return [single] if single else []
    parsed_names = [leading]
    for part in rest:
        last = parsed_names[-1]
        if other_arm := re.fullmatch(r"-?([35]p)", part):
            parsed_names.append(last._replace(arm=other_arm[1], text=""))
        elif parsed := parse_mirna(part):
            parsed_names.append(parsed if parsed.has_species_prefix else _inherit_species(parsed, last))
        elif parsed := parse_mirna(expand_shorthand(part, last.stem) or ""):
            parsed_names = [name._replace(shared_arm="" if name.arm else parsed.arm) for name in parsed_names]
            parsed_names.append(_inherit_species(parsed, last)._replace(is_precursor=last.is_precursor))
        else:
            return [single] if single else []
    return parsed_names


def _inherit_species(parsed: ParsedName, previous: ParsedName) -> ParsedName:
    return parsed.replace_species(previous.species)._replace(has_species_prefix=previous.has_species_prefix)


def expand_shorthand(shorthand: str, previous: str) -> str | None:
    """Return the full name for `shorthand` after the name `previous`, or None.

    After `miR-17`, `-18a` is `miR-18a`. After `miR-34b`, `c` is `miR-34c`, and `-3p` is `miR-34b-3p`.
    """
    if re.fullmatch(r"-?[35]p", shorthand) and parse_mirna(previous):
        return f"{re.sub(r'-[35]p$', '', previous)}-{shorthand[-2:]}"
    short_match = _SHORTHAND.fullmatch(_DASHES.sub("-", shorthand)) if "." not in shorthand else None
    previous_match = re.match(r"(\D*(?:mi\w*?|let)\W?)(\d{1,5})(?!\d)", previous[:MAX_NAME_LENGTH], re.IGNORECASE)
    if not short_match or not previous_match:
        return None
    prefix = previous_match[1] if short_match["numbered"] else previous_match[0]
    return prefix + short_match[0].lstrip("-")


def mentions_mirna(text: str) -> bool:
    """Return whether a miRNA name, valid or not, starts anywhere in `text`."""
    return bool(_NAME_START.search(text))


def looks_like_mirna(text: str) -> bool:
    """Return whether `text` is meant as a name, as `miR-451-DICER1` and `Hsa-Mir-10-P1a_5p` are, and prose is not."""
    if len(text) > MAX_NAME_LENGTH:
        return False
    is_one_word = len(text.split()) == 1
    return (is_one_word and mentions_mirna(text)) or bool(parse_mirna_label(text))


def guess_mirna(text: str) -> str | None:
    """Return the probable name in the invalid label `text`. Only a suggestion: the rest may change its meaning."""
    name_text = _TRANSPOSED_PREFIX.sub(lambda match: _TRANSPOSITIONS[match[0]], _normalise(text[:MAX_NAME_LENGTH])[0])
    match = _EMBEDDED_NAME.search(name_text)
    if _MIRGENEDB_GENE.search(name_text) or not match or not (parsed := parse_mirna(match[0])):
        return None
    name = parsed.hairpin.replace("-mir-", "-miR-")
    return f"{name}-{parsed.arm}" if parsed.arm else name
