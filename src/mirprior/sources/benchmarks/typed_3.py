"""The five-type benchmark of TDRC."""

from datetime import date
from pathlib import Path

import numpy as np

from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Benchmark, Source, SourceFile
from mirprior.sources.strict import read_matrix, read_table
from mirprior.tables.codes import EVIDENCE_TYPES

_BASE_URL = f"{GITHUB_URL}/nayu0419/TFLP/9de0ac347280058c74c089c012a8458fbf19da08"


def _read(directory: Path) -> Benchmark:
    mirnas, diseases = (read_table(directory / f"{axis}_name.csv", ["", "0"])["0"].tolist() for axis in ("mi", "di"))
    layers = [read_matrix(directory / f"{name}.csv") for name in ("circu", "epic", "genetic", "target", "tissue")]
    semantic = read_matrix(directory / "Dis_sim.csv").to_numpy(copy=True)
    return Benchmark(mirnas, diseases, EVIDENCE_TYPES, np.nonzero(np.stack(layers, -1)), semantic[None])


def _define_file(name: str, sha256: str) -> SourceFile:
    return SourceFile(f"typed-3.2/{name}", sha256, [f"{_BASE_URL}/HMDD3.2_processed/{name}"])


SOURCE = Source(
    name="typed-3.2",
    title="typed-3.2",
    source_type="benchmark",
    description="the five-type benchmark of TDRC",
    credit="The benchmark of TDRC (Huang et al. 2021), from HMDD 3.2",
    terms=HMDD_TERMS,
    end_date=date(2018, 10, 31),
    reader=_read,
    files=(
        _define_file("Dis_sim.csv", "472ccd8461388db534f4f5474a0908d2b160b7c35f50623f02a2721a2aa8dc3c"),
        _define_file("circu.csv", "6439c34f00877cc35ce0df5ac4698613c41708552af8ea0ea7539965931aa505"),
        _define_file("di_name.csv", "00c5ef851f5b95c909e90f78af3de5fc41a1458f23ed2cecf107eb063f49d2f2"),
        _define_file("epic.csv", "f58e25e7cbd2f24bcdbf1d5388754e9acbdb98862208168a030407c0fd5ab579"),
        _define_file("genetic.csv", "4ebae9712a48352449e288be473f0779e89b6f152eb77aef916a71f36e7af708"),
        _define_file("mi_name.csv", "cc0d562acd73af009b66cbb9787684033f309875ef47365f0eb20ee13061a827"),
        _define_file("target.csv", "611c6f4f051729cfe359570da35108f58bc264ae9a8d71535734562595048b7b"),
        _define_file("tissue.csv", "84bb654d63d62173dd474ad60f198a4976298fe4be5a7dddcef250dbf15836db"),
    ),
)
