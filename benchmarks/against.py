"""Compare this checkout with another release of mirprior, each with its own default data, in one run.

    python benchmarks/against.py PYTHON [current] [large] [sparse]

PYTHON is the interpreter of an environment that has the other release.
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import Measurement, measure_process, prepare_inputs


def compare_releases(name: str, other_python: str, directory: Path) -> None:
    inputs = prepare_inputs(name, directory)
    data = [] if name == "current" else ["--data", inputs.source]
    rank = ["rank", inputs.disease]
    tasks = {
        "`rank`, first run": (rank, 1),
        "`rank`, again": (rank, 7),
        "`explain`": (["explain", inputs.mirna, inputs.disease], 3),
        "a disease's first `triage`": (["triage", inputs.results, "--disease", inputs.disease], 1),
    }
    if name == "current":
        tasks["`rank --add`, ten rows"] = ([*rank, "--add", inputs.user_rows], 1)
    if name == "large":
        tasks["`rank --model nlpmmda`, first run"] = ([*rank, "--model", "nlpmmda"], 1)

    def measure_fastest(run_count: int, arguments: list[object], python: str, cache_name: str) -> Measurement:
        # -I keeps this checkout off the other release's path.
        options = ["-I"] if python == other_python else []
        command = [*options, "-m", "mirprior", *arguments, *data]
        return min(
            measure_process(*command, python=python, cache_directory=directory / cache_name) for _ in range(run_count)
        )

    print(f"\n| {name} | Seconds | The other's | Ratio | Peak MB | The other's |\n|---|---|---|---|---|---|")
    for task, (arguments, run_count) in tasks.items():
        this = measure_fastest(run_count, arguments, sys.executable, "this")
        other = measure_fastest(run_count, arguments, other_python, "other")
        times = f"{this.seconds:.3g} | {other.seconds:.3g} | {this.seconds / other.seconds:.2f}"
        print(f"| {task} | {times} | {this.peak_mb:.0f} | {other.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    os.environ["MIRPRIOR_OFFLINE"] = "1"  # A query must not search PubMed. Run `mirprior data fetch --all` first.
    for data_name in sys.argv[2:] or ["current", "large", "sparse"]:
        with tempfile.TemporaryDirectory() as temporary_directory:
            compare_releases(data_name, sys.argv[1], Path(temporary_directory))
