"""miRmine: miRNA expression in tissues and body fluids, from public sequencing runs."""

from pathlib import Path

import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.strict import read_matrix, read_table

_BASE_URL = f"{GITHUB_URL}/bioc/miRmine/cbb1e8e359d72387f053cfb627851dc392ebfe3f"
_HEALTHY_LABELS = ("", "Normal", "Non-fatigued")
_SAMPLED_MATERIALS = {"blood": "blood cells", "pancreas": "pancreatic islets"}
_DISEASED_TISSUES = {"brain": "brain tumour", "liver": "liver (cirrhotic)", "lung": "lung tumour"}
"""No healthy sample of these organs is in the atlas, so their names state what was sequenced."""


def _read(directory: Path) -> pd.DataFrame:
    """Return the median RPM over samples, of each mature miRNA (rows) in each tissue or fluid (columns)."""
    rpm = read_matrix(directory / "miRmine-tissues.csv", index_column_count=2)
    rpm.columns = rpm.columns.str.partition(" ").get_level_values(0)
    # A mature miRNA of several hairpins has a row for each, and they count the same reads.
    return rpm.groupby(level=0).max().T.groupby(_read_tissues(directory)).median().T


def _read_tissues(directory: Path) -> pd.Series:
    """Return the tissue name of each sample that is used, by its accession."""
    columns = ["Experiment Accession", "Tissue", "Description", "Disease"]
    samples = read_table(directory / "miRmine-info.txt", columns, "\t", "latin-1", has_extra_columns=True)
    samples = samples.set_index("Experiment Accession")
    tissues = samples["Tissue"].str.lower()
    is_serum = samples["Description"].str.contains("serum", case=False)  # One study labels its sera as Breast.
    tissues = tissues.mask(is_serum & (tissues == "breast"), "serum")
    is_used = samples["Disease"].isin(_HEALTHY_LABELS) | tissues.isin(_DISEASED_TISSUES)
    return tissues[is_used & (tissues != "")].replace(_SAMPLED_MATERIALS | _DISEASED_TISSUES)


SOURCE = Source(
    name="mirmine",
    title="miRmine",
    source_type="reference",
    description="expression in tissues, plasma and serum",
    credit="miRmine (Panwar et al. 2017, Bioinformatics)",
    terms="Packaged by Bioconductor under GPL-3.",
    reader=_read,
    files=(
        SourceFile(
            "mirmine/miRmine-tissues.csv",
            "4370df23354188b9947fe4cc003e6f5d30cc1b3da1ef1a13dc49b9a0b156f93e",
            [f"{_BASE_URL}/inst/extdata/miRmine-tissues.csv"],
        ),
        SourceFile(
            "mirmine/miRmine-info.txt",
            "44c3cb91be194bd7db2cc69ebc95315777d94527153959b4e0aacd00b6b253c9",
            [f"{_BASE_URL}/inst/extdata/miRmine-info.txt"],
        ),
    ),
)
