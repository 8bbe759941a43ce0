"""The rolling test on `current`, as the Markdown tables in the docs.

    python benchmarks/rolling.py [MODEL ...]

With no MODEL, it runs all models. Finished folds are cached, so a stopped run resumes.
"""

import sys

import pandas as pd

import mirprior
from mirprior.evaluation.metrics import METRIC_LABELS
from mirprior.models.registry import BASELINE, MODELS

METRICS = ("auroc", "ap", "map", "precision_at_10")


def print_table(table: pd.DataFrame) -> None:
    print("| Model | " + " | ".join(table.columns) + " |")
    print("|---" * (len(table.columns) + 1) + "|")
    for model, cells in table.iterrows():
        print(f"| `{model}` | " + " | ".join(cells) + " |")
    print()


def main(models: list[str]) -> None:
    result = mirprior.evaluate("current", models, "rolling")
    overall = result.table[result.table["known_mirnas"] == "all"].set_index(["metric", "model"])
    by_map = overall.loc["map"].sort_values("value", ascending=False)

    summary = pd.DataFrame(index=by_map.index)
    for metric in METRICS:
        summary[METRIC_LABELS[metric]] = overall.loc[metric].apply("{0.value:.3f} ± {0.sd:.3f}".format, axis=1)
    intervals = by_map.apply("{0.difference:+.3f} ({0.low:+.3f} to {0.high:+.3f})".format, axis=1)
    summary["MAP minus popularity's (95% interval)"] = intervals.mask(intervals.index == BASELINE, "")
    print(f"{result.record['data_name']}: mean ± standard deviation over {result.record['folds']} cuts.\n")
    print_table(summary)

    by_cut = result.by_fold.query("metric == 'map'").pivot(index="model", columns="cut", values="value")
    print("MAP at each cut (a PMID).\n")
    print_table(by_cut.loc[by_map.index].rename(columns="{:,}".format).map("{:.3f}".format))


if __name__ == "__main__":
    main(sys.argv[1:] or list(MODELS))
