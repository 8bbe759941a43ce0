"""miRBase 22: the names, history, families, sequences and loci of miRNAs."""

import gzip
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.names.mature import MatureIndex, build_mature_index
from mirprior.names.mirbase import Hairpin, MatureMirna, MirBase, index_mirbase
from mirprior.sources.source import GITHUB_URL, Source, SourceFile

_ENTRIES_URL = f"{GITHUB_URL}/svsuresh/parse_mirbase_db/e1174e11a1926a44e3a6df53dedda2d196b1e3e9"
_NAMES_URL = f"{GITHUB_URL}/EchoChou990919/Timely-MDA/09e411e553fab543713624b421c66cfae8e77c6c"
_LOCI_URL = f"{GITHUB_URL}/BELEN-M/TFM/420b357b662da7d2c9faeb597a583cdf682b5bee"
_MATURE_FEATURE = re.compile(r'FT   miRNA +(\d+)\.\.(\d+)\s+FT +/accession="(\w+)"\s+FT +/product="([^"]+)"')
_LOCUS = re.compile(r"^(\w+)\t\.\tmiRNA_primary_transcript\t(\d+)\t\d+\t\.\t(.)\t\.\tID=(MI\d{7});", re.MULTILINE)


def read_hairpins(directory: Path, species: str = "hsa") -> Iterator[Hairpin]:
    entries = gzip.decompress((directory / "miRNA.dat.gz").read_bytes()).decode("latin-1").split("\n//\n")
    for entry in entries:
        if entry.startswith(f"ID   {species}-"):
            accession = entry.partition("\nAC   ")[2].partition(";")[0]
            pmids = [int(pmid) for pmid in re.findall(r"RX   PUBMED; (\d+)", entry)]
            yield Hairpin(entry.split()[1], accession, _parse_matures(entry), min(pmids, default=0))


def _parse_matures(entry: str) -> list[MatureMirna]:
    sequence_lines = entry.partition("\nSQ ")[2].partition("\n")[2]
    sequence = re.sub(r"[^acgun]", "", sequence_lines).upper()
    matures = []
    for start, end, accession, name in _MATURE_FEATURE.findall(entry):
        arm_by_position = "5p" if int(start) + int(end) < len(sequence) else "3p"
        arm = name[-2:] if name.endswith(("-5p", "-3p")) else arm_by_position
        matures.append(MatureMirna(name, accession, sequence[int(start) - 1 : int(end)], arm))
    return matures


def read_history(directory: Path, species: str = "hsa") -> dict[str, list[str]]:
    """Return the names that each accession has had, oldest first."""
    history = {}
    for line in (directory / "aliases.txt").read_text("ascii").splitlines():
        accession, _, names = line.partition("\t")
        if aliases := [name for name in names.split(";") if name.startswith(f"{species}-")]:
            history[accession] = aliases
    return history


def _read_families(directory: Path) -> dict[str, str]:
    families = {}
    for entry in (directory / "miFam.dat").read_text("ascii").split("//")[:-1]:
        family = entry.partition("ID   ")[2].split()[0]
        families.update(dict.fromkeys(re.findall(r"(MI\d{7})  hsa-", entry), family))
    return families


def _read_loci(directory: Path) -> dict[str, tuple[str, int]]:
    lines = _LOCUS.findall((directory / "hsa.gff3").read_text("ascii"))
    return {accession: (chromosome + strand, int(start)) for chromosome, start, strand, accession in lines}


def read_mirbase(directory: Path) -> MirBase:
    hairpins = list(read_hairpins(directory))
    return index_mirbase(hairpins, read_history(directory), _read_families(directory), _read_loci(directory))


def load_local_mirbase() -> MirBase | None:
    """Return miRBase, or None if it is not present. Never download it: a user-supplied file must load without it."""
    return _load_mirbase(SOURCE.directory) if SOURCE.is_present else None


@lru_cache(maxsize=1)
def _load_mirbase(directory: Path) -> MirBase:
    return MirBase.from_json(
        get_or_compute("mirbase", _verify_files(directory), lambda: Bundle(read_mirbase(directory))).meta
    )


def load_mature_index(species: str = "hsa") -> MatureIndex:
    """Return the index of the species with the miRBase code `species`. It is empty if miRBase is not present."""
    return _load_mature_index(SOURCE.directory, species) if SOURCE.is_present else build_mature_index((), {})


@lru_cache(maxsize=3)
def _load_mature_index(directory: Path, species: str) -> MatureIndex:
    def compute() -> Bundle:
        return Bundle(build_mature_index(read_hairpins(directory, species), read_history(directory, species)).to_json())

    return MatureIndex.from_json(get_or_compute("mature-index", (species, _verify_files(directory)), compute).meta)


@lru_cache(maxsize=1)
def _verify_files(directory: Path) -> list[str]:
    return SOURCE.fetch()


def read_species_codes(directory: Path) -> frozenset[str]:
    """Return the prefix of every organism in miRBase, such as hsa and kshv."""
    return frozenset(re.findall(r"\t(\w+)-", (directory / "aliases.txt").read_text("ascii")))


# The publisher serves miRNA.dat uncompressed, so only the pinned copy has the hash of the compressed file.
SOURCE = Source(
    name="mirbase-22",
    title="miRBase 22",
    source_type="reference",
    description="miRNA names, families and sequences",
    credit="miRBase 22 (Kozomara et al. 2019, Nucleic Acids Res)",
    terms="Public domain.",
    reader=read_mirbase,
    files=(
        SourceFile(
            "mirbase-22/miRNA.dat.gz",
            "5f46b051452168d45cc34c3a840cddf0dbbfeed92c022c82c64ea65a32895261",
            [f"{_ENTRIES_URL}/miRNA.dat.gz"],
        ),
        SourceFile(
            "mirbase-22/aliases.txt",
            "dbb9d973a5a7965585894ddb031b1f5384f75da74aa65a10e6ed4aea65838f8b",
            [
                "https://mirbase.org/download_version_files/22/aliases.txt",
                f"{_NAMES_URL}/data/entities/aliases.txt",
            ],
        ),
        SourceFile(
            "mirbase-22/miFam.dat",
            "f884dcda7987509e70ae47a37e780bbcbee650d0c65c9e447f98bed586ec2d59",
            [
                "https://mirbase.org/download_version_files/22/miFam.dat",
                f"{_NAMES_URL}/data/entities/miFam.dat",
            ],
        ),
        SourceFile(
            "mirbase-22/hsa.gff3",
            "c994557cbb2117e3a8bfd08969d7c09f6d41c9c8d707749a68d76c85808db936",
            [
                "https://mirbase.org/download_version_genome_files/22/hsa.gff3",
                f"{_LOCI_URL}/hsa.gff3",
            ],
        ),
    ),
)
