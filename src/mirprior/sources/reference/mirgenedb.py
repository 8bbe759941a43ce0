"""MirGeneDB 2.0: the miRNA genes that meet the criteria of a bona fide miRNA, in human and mouse."""

import re
from pathlib import Path
from typing import NamedTuple

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_table

_BASE_URL = f"{GITHUB_URL}/eirikhoye/mirna_pipeline/09bae3087c109d38e29639e4318fb5800a78795b"
_FASTA_RECORD = re.compile(r">\w{3}-(\S+?)(?:-v\d)?_([35]p)(\*?)\s+([ACGU]+)")


class MatureRecord(NamedTuple):
    gene: str
    """Without the species, so orthologues share it: Mir-10-P1a."""
    arm: str
    is_minor: bool
    sequence: str


class MirGeneDb(NamedTuple):
    hairpin_by_gene: dict[str, str]
    """The miRBase name of each human gene that has one."""
    human: list[MatureRecord]
    mouse: list[MatureRecord]


def _read_matures(path: Path) -> list[MatureRecord]:
    records = _FASTA_RECORD.findall(path.read_text("ascii"))
    return [MatureRecord(gene, arm, bool(star), sequence) for gene, arm, star, sequence in records]


def _read(directory: Path) -> MirGeneDb:
    path = directory / "hsa_MirGeneDB_to_miRBase.csv"
    genes = read_table(path, ["MirGeneDB_ID", "MiRBase_ID"], ";", has_extra_columns=True)
    genes = genes[~genes["MiRBase_ID"].isin(["", "None"])]
    names = genes["MirGeneDB_ID"].str.removeprefix("Hsa-").str.replace(r"-v\d$", "", regex=True)
    return MirGeneDb(
        hairpin_by_gene=dict(zip(names, genes["MiRBase_ID"], strict=True)),
        human=_read_matures(directory / "hsa.mature_star_ref.fas"),
        mouse=_read_matures(directory / "mmu.mature_star_ref.fas"),
    )


SOURCE = Source(
    name="mirgenedb",
    title="MirGeneDB 2.0",
    source_type="reference",
    description="which miRNAs are real, and their mouse orthologues",
    credit="MirGeneDB 2.0 (Fromm et al. 2020, Nucleic Acids Res)",
    terms="The copy states no terms.",
    reader=_read,
    files=(
        SourceFile(
            "mirgenedb/hsa_MirGeneDB_to_miRBase.csv",
            "1ceb59283226f92c75d416e2609b722c10bab69adf24805bdfed697d8eb454f7",
            [f"{_BASE_URL}/data/hsa_MirGeneDB_to_miRBase.csv"],
        ),
        SourceFile(
            "mirgenedb/hsa.mature_star_ref.fas",
            "ba98d778b4c5e8959cc921a600f7278eff10d2f643385d69fba5e91d7cf0b537",
            [f"{_BASE_URL}/custom_reference/hsa.mature_star_ref.fas"],
        ),
        SourceFile(
            "mirgenedb/mmu.mature_star_ref.fas",
            "5d51309b6561f0e50af028b824ccc48f8cc9fad9d46b02c1a7720b5faa488f35",
            [f"{_BASE_URL}/custom_reference/mmu.mature_star_ref.fas"],
        ),
    ),
)
