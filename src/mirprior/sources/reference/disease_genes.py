"""The curated disease genes of the DISEASES database."""

from pathlib import Path

import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_table

_BASE_URL = f"{GITHUB_URL}/hkarakurt8742/LunaRA/8ffdb41454368a399d16d60dc7e22e532e5fae9d"


def _read(directory: Path) -> pd.DataFrame:
    """Return one row for each gene and Disease Ontology term."""
    path = directory / "human_disease_knowledge_filtered.tsv"
    columns = ["gene_id", "gene", "doid", "disease", "database", "evidence", "confidence"]
    rows = read_table(path, columns, "\t", has_header=False)[["gene", "doid", "disease"]]
    return rows[~rows["gene"].str.match(r"hsa-|MIR\d")].drop_duplicates(ignore_index=True)


SOURCE = Source(
    name="disease-genes",
    title="DISEASES",
    source_type="reference",
    description="curated genes of each disease",
    credit="DISEASES (Grissa et al. 2022, Database)",
    terms="CC BY 4.0.",
    reader=_read,
    files=(
        SourceFile(
            "genes/human_disease_knowledge_filtered.tsv",
            "f190d254c8f68a8f67a1a88c1fa3d046c7cb99fafd28d6f7a9fd3592a8b8e5b6",
            [f"{_BASE_URL}/human_disease_knowledge_filtered.tsv"],
        ),
    ),
)
