"""miRTarBase's targets with strong evidence: a reporter assay, western blot or qPCR."""

from pathlib import Path

import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_table

_RELEASE_2017_URL = f"{GITHUB_URL}/zalsafwani/BIOISeniorProject/cf8056a27bf31a8269c26c92f4e78b2c643cba0b"
_RELEASE_10_URL = f"{GITHUB_URL}/Yigang-Chen/causal_inference/01056766d5df0350ef984813a8a0f0151794b852"
_COLUMNS = {"miRNA": "mature", "Target Gene": "gene", "References (PMID)": "pmid"}
_PMID_RANGE = (10_000_000, 40_000_000)
"""From before the first human miRNA to after the later release. Two cells are outside it."""


def _read(directory: Path) -> pd.DataFrame:
    """Return one row for each human mature miRNA, gene and paper. Each release has pairs that the other lacks."""
    columns = [*_COLUMNS, "Species (Target Gene)", "Support Type"]
    paths = [directory / file.path.name for file in SOURCE.files]
    rows = pd.concat(read_table(path, columns, ",", "latin-1", has_extra_columns=True) for path in paths)
    is_human = rows["miRNA"].str.startswith("hsa-") & rows["Species (Target Gene)"].isin(["hsa", "Homo sapiens"])
    is_functional = rows["Support Type"] == "Functional MTI"
    targets = rows.loc[is_human & is_functional, list(_COLUMNS)].rename(columns=_COLUMNS)
    targets["pmid"] = pd.to_numeric(targets["pmid"], errors="coerce")
    targets = targets[targets["pmid"].between(*_PMID_RANGE) & (targets["gene"] != "")]
    return targets.astype({"pmid": int}).drop_duplicates(ignore_index=True)


SOURCE = Source(
    name="mirtarbase",
    title="miRTarBase",
    source_type="reference",
    description="validated targets: all to mid 2017, and part of release 10",
    credit="miRTarBase (Chou et al. 2018 and Cui et al. 2025, Nucleic Acids Res)",
    terms="The copies state no terms.",
    reader=_read,
    files=(
        SourceFile(
            "genes/miRTarBase_SE_WR.csv",
            "6734284f6a8745685ad7129f0f797ede3e38bd96f4b02ede907684323edd6828",
            [f"{_RELEASE_2017_URL}/miRTarBase_SE_WR.csv"],
        ),
        SourceFile(
            "genes/miRTarBase_10_part.csv",
            "3e87734e7c888afd8820bbf3e4bcee7e68e1365c7965222b64498dceaa4d192a",
            [f"{_RELEASE_10_URL}/data/prior_networks/raw/miRTarBase_SE_WR.csv"],
        ),
    ),
)
