"""The benchmark of DRMDA."""

from datetime import date
from pathlib import Path

import numpy as np

from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Benchmark, Source, SourceFile
from mirprior.sources.strict import read_table

_SAEMDA_URL = f"{GITHUB_URL}/xpnbs/SAEMDA/02026c36053f1eb89b356c3f7b19d4289ed23014"
_MDHGI_URL = f"{GITHUB_URL}/wengelearning/MDHGI/d98c13448700998bcaa1aa64d8111a5f013dcd73"


def _read_names(path: Path) -> list[str]:
    return read_table(path, ["number", "name"], "\t", "ascii", has_header=False)["name"].tolist()


def _read(directory: Path) -> Benchmark:
    semantic = np.stack([np.loadtxt(directory / f"semantic_{number}.txt") for number in (1, 2)])
    semantic[:, np.loadtxt(directory / "semantic_mask.txt") == 0] = np.nan
    rows, columns = np.loadtxt(directory / "pairs.txt", int).T - 1
    mirnas, diseases = _read_names(directory / "mirnas.txt"), _read_names(directory / "diseases.txt")
    return Benchmark(mirnas, diseases, (), (rows, columns), semantic)


SOURCE = Source(
    name="pairs-5430",
    title="pairs-5430",
    source_type="benchmark",
    description="DRMDA's benchmark",
    credit="The benchmark of DRMDA, Chen lab, from HMDD 2.0",
    terms=HMDD_TERMS,
    end_date=date(2013, 6, 30),
    reader=_read,
    files=(
        SourceFile(
            "pairs-5430/diseases.txt",
            "b14edc5789c8a12240ca5a40a56063049ef8eca1418f12327c94d3f062e5cb5d",
            [f"{_SAEMDA_URL}/disease%20number.txt"],
        ),
        SourceFile(
            "pairs-5430/mirnas.txt",
            "04ea2bbb33151f0e86b2901a56a158e7478c9ef1cdc989064eddec0e35273462",
            [f"{_MDHGI_URL}/Data/miRNA%20number.txt"],
        ),
        SourceFile(
            "pairs-5430/pairs.txt",
            "62d235e58c5680caf602b5ee1132695ce394764cc5c0086cc25403b38b895d61",
            [f"{_MDHGI_URL}/Data/knowndiseasemirnainteraction.txt"],
        ),
        SourceFile(
            "pairs-5430/semantic_1.txt",
            "aa46a442457a52575d57bf95d9389b1dc29a8a78a1ba9513a5bc1ec9f88cfa88",
            [f"{_MDHGI_URL}/Data/disease%20semantic%20similarity%201.txt"],
        ),
        SourceFile(
            "pairs-5430/semantic_2.txt",
            "c923d664928973463811fd0e911da0f40003db3abb2f64fd84854bebc9db9efa",
            [f"{_MDHGI_URL}/Data/disease%20semantic%20similarity%202.txt"],
        ),
        SourceFile(
            "pairs-5430/semantic_mask.txt",
            "597b610b49b873ab306eecd210851e082d217617f3c6cff0cae3074f44f355fb",
            [f"{_MDHGI_URL}/Data/weighted%20disease%20semantic%20similarity.txt"],
        ),
        SourceFile(
            "pairs-5430/misim.txt",
            "f241f0c00734b8803d16c666266a26cb699d34721ef5746e9db1953ddb235f80",
            [f"{_MDHGI_URL}/Data/miRNA%20functional%20similarity.txt"],
        ),
        SourceFile(
            "pairs-5430/misim_mask.txt",
            "95b264036580a60781312c8a7fb875c139ffeabe1c4da3a4e99c59de79b514c5",
            [f"{_MDHGI_URL}/Data/weighted%20miRNA%20functional%20similarity.txt"],
        ),
    ),
)
