"""The tables of docs/speed.md: time and peak memory, each compared with a simple baseline from the same run.

    python benchmarks/speed.py [example] [current] [large] [models] [ratios]

The baseline is a fresh Python that reads the same evidence with pandas and ranks one disease by counting.
Every measurement runs in a separate process, with a cache that starts empty. It needs Linux or macOS.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import web_load
from timing import Inputs, Measurement, measure_process, prepare_inputs

import mirprior
from mirprior.base.threads import limit_blas_threads
from mirprior.models.published.nlpmmda import Nlpmmda
from mirprior.models.registry import MODELS

BASELINE_SCRIPT = """
import sys, pandas
rows = pandas.read_csv(sys.argv[1]).drop_duplicates(["mirna", "disease"])
print(rows["mirna"].value_counts().drop(rows["mirna"][rows["disease"] == sys.argv[2]])[:20])
"""
FIT_SCRIPT = """
import sys, time, mirprior
data, fit, start = mirprior.load(sys.argv[1]), mirprior.fit, time.perf_counter()
fit(data, sys.argv[2], cache=False)
print(time.perf_counter() - start)
"""
QUERY_SCRIPT = """
import sys, time, mirprior
source, disease, mirna, results = sys.argv[1:]
prediction = mirprior.fit(source)
queries = {"rank": [disease], "explain": [mirna, disease], "triage": [results, disease]}
queries["shortlist"] = [results, disease]
for name, arguments in queries.items():
    start = time.perf_counter()
    getattr(prediction, name)(*arguments)
    print(name, time.perf_counter() - start)
"""


def time_commands(name: str, directory: Path) -> None:
    inputs = prepare_inputs(name, directory)
    disease, mirna, results = inputs.disease, inputs.mirna, inputs.results
    table = TimingTable(name, inputs)

    def time_command(*arguments: object) -> Measurement:
        return measure_process("-m", "mirprior", *arguments, "--data", inputs.source)

    table.print_row("`rank`, first run", time_command("rank", disease))
    table.print_row("`rank`, again", min(time_command("rank", disease) for _ in range(3)))
    table.print_row("`rank --add`, ten rows", time_command("rank", disease, "--add", inputs.user_rows))
    table.print_row("`rank --model nlpmmda`, first run", time_command("rank", disease, "--model", "nlpmmda"))
    table.print_row("`triage`, 2,656 rows", time_command("triage", results, "--disease", disease))
    table.print_row(
        "`triage` to xlsx", time_command("triage", results, "--disease", disease, "-o", directory / "out.xlsx")
    )
    shortlist = ("shortlist", results, "--disease", disease)
    table.print_row("`shortlist`, first run", time_command(*shortlist))
    table.print_row("`shortlist`, again", time_command(*shortlist))
    table.print_row("`explain`", time_command("explain", mirna, disease))
    table.print_row("`profile`", time_command("profile", mirna))
    table.print_row("`enrich`", time_command("enrich", results))
    table.print_row("`data check`", time_command("data", "check"))
    table.print_row("`predict` to npz", time_command("predict", "-o", directory / "out.npz"))
    table.print_row("`evaluate --model popularity`", time_command("evaluate", "--model", "popularity"))
    for task, seconds in web_load.measure_first_requests(str(inputs.source), disease, mirna, results).items():
        table.print_row(f"web: {task}", Measurement(seconds))
    for line in measure_process("-c", QUERY_SCRIPT, inputs.source, disease, mirna, results).output.splitlines():
        task, seconds = line.split()
        table.print_row(f"library: `{task}`", Measurement(float(seconds)))


def time_models(directory: Path) -> None:
    inputs = prepare_inputs("current", directory)
    table = TimingTable("current", inputs)
    for model in MODELS:
        fit = measure_process("-c", FIT_SCRIPT, inputs.source, model)
        table.print_row(f"fit `{model}`", Measurement(float(fit.output), fit.peak_mb))


class TimingTable:
    """A Markdown table that is printed row by row, starting with the baseline."""

    def __init__(self, title: str, inputs: Inputs) -> None:
        self.baseline = min(measure_process("-c", BASELINE_SCRIPT, inputs.evidence, inputs.disease) for _ in range(3))
        print(f"\n| {title} | Seconds | x baseline | Peak MB |\n|---|---|---|---|")
        self.print_row("baseline", self.baseline)

    def print_row(self, task: str, measurement: Measurement) -> None:
        ratio = measurement.seconds / self.baseline.seconds
        peak = f"{measurement.peak_mb:.0f}" if measurement.peak_mb else ""
        print(f"| {task} | {measurement.seconds:.3g} | {ratio:.2f} | {peak} |", flush=True)


def time_speedups(directory: Path) -> None:
    print(f"\n`--help`: {min(measure_process('-m', 'mirprior', '--help').seconds for _ in range(5)):.3f} s")
    times = []
    for job_options in (["--jobs", 1], []):
        os.environ["MIRPRIOR_CACHE"] = str(directory / f"cache-{len(times)}")
        measure_process("-m", "mirprior", "data", "check")
        times.append(measure_process("-m", "mirprior", "evaluate", *job_options).seconds)
    print(f"5-fold `evaluate` of current: {times[0]:.1f} s on one core, {times[0] / times[1]:.2f} times faster on all")

    data, model = mirprior.load("typed-2.0"), Nlpmmda()
    pairs, records = np.argwhere(data.matrix), data.records
    with limit_blas_threads():
        start = time.perf_counter()
        fast = [fit.type_scores[:, 0] for fit in model.score_leave_one_out(data, pairs)]
        middle = time.perf_counter()
        training_sets = (
            data.select_records((records.mirna != row) | (records.disease != column)) for row, column in pairs
        )
        refits = zip(map(model.fit, training_sets), pairs[:, 1], strict=True)
        slow = [fit.type_scores[:, column].copy() for fit, column in refits]
        ratio = (time.perf_counter() - middle) / (middle - start)
    max_difference = np.abs(np.subtract(fast, slow)).max()
    print(
        f"NLPMMDA leave-one-out on typed-2.0: {middle - start:.1f} s, {ratio:.1f} times faster than refits, "
        f"and within {max_difference:.0e} of them"
    )


if __name__ == "__main__":
    os.environ["MIRPRIOR_OFFLINE"] = "1"  # A query must not search PubMed. Run `mirprior data fetch --all` first.
    for section in sys.argv[1:] or ["example", "current", "large", "models", "ratios"]:
        with tempfile.TemporaryDirectory() as temporary_directory:
            os.environ["MIRPRIOR_CACHE"] = str(Path(temporary_directory) / "cache")
            if section == "ratios":
                time_speedups(Path(temporary_directory))
            elif section == "models":
                time_models(Path(temporary_directory))
            else:
                time_commands(section, Path(temporary_directory))
