"""The pairs that were new in HMDD 3.1, as a test of models that are trained on pairs-5430."""

from pathlib import Path

from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Source, SourceFile
from mirprior.sources.strict import read_table

_BASE_URL = f"{GITHUB_URL}/Leibo-Liu/Benchmark-miRNA-disease-2019/eb3895e224dcea892e5997baba2dd4a7032607a6"


def _read(directory: Path) -> dict[str, set[str]]:
    """Return the new miRNAs of each disease, by its name in HMDD 2.0 according to the authors' mapping."""
    pairs = read_table(directory / "benchmark2019.txt", ["miRNA ID", "Disease"], "\t")
    mapping = read_table(directory / "disease_mapping2019.txt", ["HMDD v2.0", "category", "HMDD v3.0"], "\t")
    mirnas_by_v3_name = pairs["miRNA ID"].str.lower().groupby(pairs["Disease"].str.lower()).agg(set)
    return {
        v2_name: {mirna for name in v3_names.split(";") for mirna in mirnas_by_v3_name.get(name.strip().lower(), ())}
        for v2_name, _, v3_names in mapping.to_numpy()
    }


SOURCE = Source(
    name="huang-2019",
    title="huang-2019",
    source_type="reference",
    description="a later test set for pairs-5430",
    credit="Pairs new in HMDD 3.1 (Huang et al. 2019, Genome Biol 20:202)",
    terms=HMDD_TERMS,
    reader=_read,
    files=(
        SourceFile(
            "huang-2019/benchmark2019.txt",
            "e1503b0dc6bf7269b7675c025c31fb331cccf5b339815a8b24641033a1cfa93b",
            [f"{_BASE_URL}/Data/Benchmark%202019%20data/benchmark2019.txt"],
        ),
        SourceFile(
            "huang-2019/disease_mapping2019.txt",
            "3ec9e9b9b44476f622d90962a25db370079616f09e09c57c6a6d82b608238986",
            [f"{_BASE_URL}/Data/Benchmark%202019%20data/disease_mapping2019.txt"],
        ),
    ),
)
