"""Helpers of the speed benchmarks: their inputs, and the time and peak memory of a process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# These are lazy, so that they do not add to the peak memory of the processes that are measured.
lazy import numpy as np
lazy import pandas as pd
lazy import synthetic

lazy import mirprior
lazy from mirprior.sources.reference.mirbase import load_local_mirbase


class Measurement(NamedTuple):
    seconds: float
    peak_mb: float = 0
    output: str = ""


class Inputs(NamedTuple):
    source: str | Path
    """The value of --data."""
    disease: str
    mirna: str
    """A candidate for the disease."""
    evidence: Path
    results: Path
    user_rows: Path


def measure_process(
    *arguments: object, python: str = sys.executable, cache_directory: Path | None = None
) -> Measurement:
    environment = dict(os.environ)
    if cache_directory:
        environment["MIRPRIOR_CACHE"] = str(cache_directory)
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([python, *map(str, arguments)], stdout=output, stderr=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        output.seek(0)
        if status:
            raise SystemExit(f"{arguments} failed:\n{output.read()}")
        return Measurement(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output.read())


def prepare_inputs(name: str, directory: Path) -> Inputs:
    """Write the inputs in a separate process, since a child's peak memory starts at that of its parent."""
    preparation = measure_process(__file__, name, directory, cache_directory=directory / "preparation")
    disease, mirna = preparation.output.splitlines()
    evidence = directory / "evidence.csv"
    source = evidence if name in ("large", "sparse") else name
    return Inputs(source, disease, mirna, evidence, directory / "results.csv", directory / "user.csv")


def _write_inputs(name: str, directory: Path) -> None:
    generators = {"large": synthetic.generate_associations, "sparse": synthetic.generate_sparse_associations}
    if name in generators:
        generators[name]().to_csv(directory / "evidence.csv", index=False)
        data = mirprior.load(directory / "evidence.csv")
        names = list(data.mirnas[:2656])
    else:
        data = mirprior.load(name)
        data.evidence.to_csv(directory / "evidence.csv", index=False)
        names = sorted({mature.name for mirna in load_local_mirbase().mirnas.values() for mature in mirna.mature})
    synthetic.generate_results_table(names).to_csv(directory / "results.csv")

    column = data.matrix.sum(0).argsort()[-3]
    by_degree = np.argsort(
        -data.matrix.sum(1) * (data.is_recommendable | (name in generators)) * ~data.known[:, column]
    )
    candidates = [data.mirnas[row] for row in by_degree[:11]]
    user_rows = pd.DataFrame({"mirna": candidates[1:], "disease": data.diseases[column]})
    user_rows.to_csv(directory / "user.csv", index=False)
    print(data.diseases[column], candidates[0], sep="\n")


if __name__ == "__main__":
    _write_inputs(sys.argv[1], Path(sys.argv[2]))
