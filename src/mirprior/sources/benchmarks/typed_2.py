"""The closest public form of NLPMMDA's benchmark."""

import io
import zipfile
from datetime import date
from pathlib import Path

import numpy as np

from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Benchmark, Source, SourceFile

_BASE_URL = f"{GITHUB_URL}/BioMedicalBigDataMiningLab/TDRC/1de1a878f5d79d3676ecf66f3b2329c3c90e5796"
_TYPES = ("target", "circulation", "epigenetics", "genetics")
"""The order of the files Type1 to Type4, inferred from their counts."""


def _read(directory: Path) -> Benchmark:
    with zipfile.ZipFile(directory / "datav2.zip") as archive:
        texts = {Path(name).name: archive.read(name).decode() for name in archive.namelist()}
    mirnas = texts["miRNA_name_of_type_data.txt"].strip().splitlines()
    diseases = texts["disease_name_of_type_data.txt"].strip().splitlines()
    layers = [np.loadtxt(io.StringIO(texts[f"Type{number}_matrix.csv"]), delimiter=",") for number in (1, 2, 3, 4)]
    semantic = np.loadtxt(io.StringIO(texts["semantic_similarity_matrix.txt"]))
    return Benchmark(mirnas, diseases, _TYPES, np.nonzero(np.stack(layers, -1)), semantic[None])


SOURCE = Source(
    name="typed-2.0",
    title="typed-2.0",
    source_type="benchmark",
    description="the closest public form of NLPMMDA's benchmark",
    credit="The benchmark of TDRC (Huang et al. 2021), from HMDD 2.0",
    terms=HMDD_TERMS,
    end_date=date(2013, 6, 30),
    reader=_read,
    files=(
        SourceFile(
            "typed-2.0/datav2.zip",
            "7cc7b7847dae055b523c1482fe5877d39bdbb954bc721cddd934be5e050860d9",
            [f"{_BASE_URL}/datav2.zip"],
        ),
    ),
)
