"""DRMDA's paper: three validations of six methods, and its ranked lists."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.data.catalog import load
from mirprior.evaluation.reproduce import LEAK_FREE, PAPER, Reproduction
from mirprior.evaluation.reproduce.drmda_cases import compute_scores, run_case_studies, tabulate_top_pairs
from mirprior.evaluation.reproduce.published import attach_published_misim
from mirprior.evaluation.results import Evaluation
from mirprior.evaluation.runner import evaluate


class Validation(NamedTuple):
    name: str
    protocol: str
    metric: str
    published_aucs: dict[str, float]


MODELS = ("drmda", "hgimda", "rlsmda", "hdmp", "wbsmda", "rwrmda", "popularity")
_GLOBAL_AUCS = {"drmda": 0.9177, "hgimda": 0.8781, "rlsmda": 0.8426, "hdmp": 0.8366, "wbsmda": 0.8030}
_LOCAL_AUCS = {"drmda": 0.8339, "hgimda": 0.8077, "rlsmda": 0.6953, "hdmp": 0.7702, "wbsmda": 0.8031, "rwrmda": 0.7891}
_FIVE_FOLD_AUCS = {"drmda": 0.9156, "rlsmda": 0.8569, "hdmp": 0.8342, "wbsmda": 0.8185}
GLOBAL = Validation("global leave-one-out", "leave-one-out", "auroc", _GLOBAL_AUCS)
LOCAL = Validation("local leave-one-out", "leave-one-out", "local_auroc", _LOCAL_AUCS)
FIVE_FOLD = Validation("5-fold", "pairs", "auroc", _FIVE_FOLD_AUCS)
TOLERANCE = 0.03


def reproduce_paper(quick: bool = False, jobs: int | None = None) -> Reproduction:
    """Reproduce the paper. `quick` skips both leave-one-out validations, which take minutes."""
    data = load("pairs-5430")
    variants = {PAPER: attach_published_misim(data), LEAK_FREE: data}
    validations = [FIVE_FOLD] if quick else [GLOBAL, LOCAL, FIVE_FOLD]
    runs = {}
    for protocol in dict.fromkeys(validation.protocol for validation in validations):
        runs[protocol] = {name: evaluate(variant, MODELS, protocol, jobs=jobs) for name, variant in variants.items()}
    auc_tables = {validation.name: _tabulate_aucs(validation, runs[validation.protocol]) for validation in validations}

    scores = compute_scores(data)
    case_tables = run_case_studies(data, scores)
    tables = [*auc_tables.values(), *case_tables, tabulate_top_pairs(data, scores)]
    return Reproduction("DRMDA, reproduced on pairs-5430", _summarise_findings(auc_tables, case_tables[0]), tables)


def _tabulate_aucs(validation: Validation, runs: Mapping[str, Evaluation]) -> pd.DataFrame:
    labels = list(runs[PAPER].item_metrics)  # In the order of `MODELS`. A label may end in a suffix such as (20-fold).
    table = pd.DataFrame({"model": labels, "printed": [validation.published_aucs.get(model) for model in MODELS]})
    for variant, evaluation in runs.items():
        table[variant] = [evaluation.get_value(label, validation.metric) for label in labels]
    title = f"AUC, {validation.name}"
    if validation.metric != "auroc":
        return attach_metadata(table, "paper", title)
    note = Note("evaluation.leak_free_curves", "The curves are leak-free.")
    return attach_metadata(table, "paper", title, [note], curves=runs[LEAK_FREE].compute_curves().to_dict("list"))


def _summarise_findings(auc_tables: Mapping[str, pd.DataFrame], cases: pd.DataFrame) -> list[Note]:
    mismatches = "; ".join(
        f"{row['model']}, {validation}: {row[PAPER]:.3f} against {row['printed']:.3f} printed"
        for validation, table in auc_tables.items()
        for row in table.to_dict("records")
        if abs(row[PAPER] - row["printed"]) > TOLERANCE
    )
    aucs = auc_tables[FIVE_FOLD.name].set_index("model")
    confirmed = {column: ", ".join(map(str, cases[column])) for column in ("printed", LEAK_FREE, "popularity")}
    if mismatches:
        agreement = t"Did not reproduce within {TOLERANCE}: {mismatches}."
    else:
        agreement = t"Every AUC here is within {TOLERANCE} of the printed one."
    findings = [
        t"In 5-fold validation DRMDA's AUC is {aucs.loc['drmda', LEAK_FREE]:.4f} leak-free, against "
        t"{aucs.loc['drmda', 'printed']} printed and {aucs.loc['popularity', LEAK_FREE]:.4f} for popularity.",
        t"The paper's likely protocol uses the published MISIM, which was made from associations that are then held "
        t"out. The leak-free one makes it again from the training data.",
        agreement,
        t"Confirmed of the top 50 for colon, lymphoma, prostate, lung and breast: {confirmed[LEAK_FREE]} leak-free, "
        t"against {confirmed['printed']} printed and {confirmed['popularity']} for popularity.",
    ]
    return [Note("evaluation.finding", finding) for finding in findings]
