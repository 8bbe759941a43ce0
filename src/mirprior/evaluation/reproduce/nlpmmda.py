"""NLPMMDA's paper: its curves, its table of diffusion settings, its comparison with RBMMMDA, and its ranked lists."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from mirprior.base.notes import Note
from mirprior.base.result import attach_metadata
from mirprior.base.threads import limit_blas_threads
from mirprior.calibration.sample import select_fold
from mirprior.calibration.validation import get_type_scores
from mirprior.data.catalog import load
from mirprior.data.dataset import Dataset
from mirprior.evaluation.curves import compute_mean_curves
from mirprior.evaluation.metrics import VALUE, ItemMetrics, compute_type_metrics
from mirprior.evaluation.reproduce import LEAK_FREE, PAPER, Reproduction
from mirprior.evaluation.reproduce.nlpmmda_cases import OVERLAP_COLUMN, PAPER_LIST, run_case_studies, score_types
from mirprior.evaluation.reproduce.published import attach_published_misim
from mirprior.models.baselines.popularity import Popularity
from mirprior.models.interface import Model
from mirprior.models.published.network import ClosedForm, Network
from mirprior.models.published.nlpmmda import Graph, Nlpmmda
from mirprior.models.published.rbmmmda import Rbmmmda

MICRO = "micro"
"""The micro-average over all types."""
PUBLISHED = {
    MICRO: (0.9739, 0.9323),
    "target": (0.9396, 0.9441),
    "circulation": (0.9822, 0.9371),
    "epigenetics": (0.9957, 0.9625),
    "genetics": (0.9813, 0.9225),
}
"""The published AUC and AUPR of each type."""
PUBLISHED_BY_DIFFUSION = {
    0.1: (0.9738, 0.9320), 0.2: (0.9739, 0.9323), 0.3: (0.9738, 0.9309), 0.4: (0.9720, 0.9302), 0.5: (0.5, 0.5),
    0.6: (0.8173, 0.6490), 0.7: (0.8076, 0.6409), 0.8: (0.7900, 0.6251), 0.9: (0.7559, 0.5962),
}  # fmt: skip
PUBLISHED_RBMMMDA_AUC = 0.8606
_PAPER_DIFFUSION = 0.2
_SINGULAR_DIFFUSION = 0.5
"""The diffusion at which the labels have zero weight, and the linear system is singular."""
_RBMMMDA_FOLDS = 10
"""The count of folds that approximate leave-one-out, since each fit needs training."""
_LEFT_IN_NOTE = Note("evaluation.left_in", "The label is withheld, but the edge and the published MISIM stay.")
_LEAK_FREE_NOTE = Note("evaluation.leak_free", "Exact leave-one-out: the pair is removed everywhere.")


class TypeMetrics:
    """The metrics of `scores`, which is (known pairs, types), for each type of `data` and for `MICRO`."""

    def __init__(self, scores: np.ndarray, data: Dataset) -> None:
        labels, diseases = data.tensor[data.matrix], np.nonzero(data.matrix)[1]
        self.by_type: dict[str, ItemMetrics] = {MICRO: compute_type_metrics(scores, labels, diseases)}
        for index, evidence_type in enumerate(data.types):
            self.by_type[evidence_type] = compute_type_metrics(scores[:, [index]], labels[:, [index]], diseases)
        self.auroc, self.top1 = (self.by_type[MICRO][metric][:, VALUE].mean() for metric in ("auroc", "top1"))

    def get_areas(self, evidence_type: str = MICRO) -> list[float]:
        """Return the AUC and the AUPR."""
        return [self.by_type[evidence_type][metric][:, VALUE].mean() for metric in ("auroc", "ap")]


class Comparison(NamedTuple):
    left_in: TypeMetrics
    leak_free: TypeMetrics


def _measure_with_edge_left_in(data: Dataset, diffusion: float) -> TypeMetrics:
    """Withhold the label of each pair, but keep its edge in B and in the kernels."""
    scores = np.zeros(data.tensor.shape)
    if diffusion != _SINGULAR_DIFFUSION:
        for layer, system, right_sides in Graph(Network.from_dataset(data), diffusion, diffusion).iter_equations():
            inverse = linalg.inv(system)
            label_contribution = (1 - 2 * diffusion) * inverse.diagonal()[:, None] * data.tensor[:, :, layer]
            scores[:, :, layer] = inverse @ right_sides - label_contribution
    return TypeMetrics(scores[data.matrix], data)


def _measure_in_sample(model: Model, data: Dataset) -> TypeMetrics:
    return TypeMetrics(score_types(model, data)[data.matrix], data)


def _measure_leave_one_out(model: ClosedForm, data: Dataset) -> TypeMetrics:
    """Remove each pair in turn from the labels, the network and the kernels."""
    pairs = np.argwhere(data.matrix)
    fits = zip(pairs[:, 0], model.score_leave_one_out(data, pairs), strict=True)
    return TypeMetrics(np.array([get_type_scores(fit)[mirna, 0] for mirna, fit in fits]), data)


def _measure_in_folds(model: Model, data: Dataset) -> TypeMetrics:
    scores = np.zeros(data.tensor.shape)
    for index in range(_RBMMMDA_FOLDS):
        held_out = select_fold(data.matrix, index, _RBMMMDA_FOLDS, seed=0)
        scores[held_out] = score_types(model, data.drop_pairs(held_out))[held_out]
    return TypeMetrics(scores[data.matrix], data)


def reproduce_paper(quick: bool = False) -> Reproduction:
    """Reproduce the paper, in seconds on one core. `quick` skips leave-one-out for the other diffusion settings."""
    data = load("typed-2.0")
    leaky = attach_published_misim(data)
    convergent = [diffusion for diffusion in PUBLISHED_BY_DIFFUSION if diffusion < _SINGULAR_DIFFUSION]
    diffusions = [_PAPER_DIFFUSION] if quick else convergent
    with limit_blas_threads():
        left_in = {diffusion: _measure_with_edge_left_in(leaky, diffusion) for diffusion in PUBLISHED_BY_DIFFUSION}
        leak_free = {diffusion: _measure_leave_one_out(Nlpmmda(diffusion, diffusion), data) for diffusion in diffusions}
        nlpmmda = Comparison(left_in[_PAPER_DIFFUSION], leak_free[_PAPER_DIFFUSION])
        rbmmmda = Comparison(_measure_in_sample(Rbmmmda(), data), _measure_in_folds(Rbmmmda(), data))
        popularity = Comparison(_measure_in_sample(Popularity(), data), _measure_leave_one_out(Popularity(), data))

    diffusion_table = _tabulate_diffusions(left_in, leak_free)
    case_tables = run_case_studies(data, leaky)
    tables = [
        _tabulate_curves(PAPER, nlpmmda.left_in, popularity.left_in, _LEFT_IN_NOTE),
        _tabulate_curves(LEAK_FREE, nlpmmda.leak_free, popularity.leak_free, _LEAK_FREE_NOTE),
        _tabulate_models(nlpmmda, rbmmmda, popularity),
        diffusion_table,
        *case_tables,
    ]
    findings = _summarise_findings(nlpmmda, rbmmmda, popularity, diffusion_table, case_tables[0])
    return Reproduction("NLPMMDA, reproduced on typed-2.0", findings, tables)


def _name_area_columns(*prefixes: str) -> list[str]:
    return [f"{prefix} {area}" for prefix in prefixes for area in ("AUC", "AUPR")]


def _tabulate_curves(protocol: str, nlpmmda: TypeMetrics, popularity: TypeMetrics, note: Note) -> pd.DataFrame:
    rows = [(name, *areas, *nlpmmda.get_areas(name), *popularity.get_areas(name)) for name, areas in PUBLISHED.items()]
    table = pd.DataFrame(rows, columns=["type", *_name_area_columns("printed", "our", "popularity")])
    folds = {name: [nlpmmda.by_type[name]] for name in PUBLISHED}
    curves = compute_mean_curves(folds | {"popularity, micro": [popularity.by_type[MICRO]]}).to_dict("list")
    return attach_metadata(table, "paper", f"Figures 3 and 4, {protocol}", [note], curves=curves)


def _tabulate_models(*comparisons: Comparison) -> pd.DataFrame:
    """Return the table of the `comparisons` of NLPMMDA, RBMMMDA and popularity, in that order."""
    columns = {
        "model": ["NLPMMDA", f"RBMMMDA (leak-free: {_RBMMMDA_FOLDS}-fold)", "popularity"],
        "printed AUC": [PUBLISHED[MICRO][0], PUBLISHED_RBMMMDA_AUC, np.nan],
        "AUC, pair left in": [comparison.left_in.auroc for comparison in comparisons],
        f"AUC, {LEAK_FREE}": [comparison.leak_free.auroc for comparison in comparisons],
        f"top-1 precision, {LEAK_FREE}": [comparison.leak_free.top1 for comparison in comparisons],
    }
    return attach_metadata(pd.DataFrame(columns), "paper", "Against RBMMMDA (Table 1)")


def _tabulate_diffusions(left_in: Mapping[float, TypeMetrics], leak_free: Mapping[float, TypeMetrics]) -> pd.DataFrame:
    rows = []
    for diffusion, published in PUBLISHED_BY_DIFFUSION.items():
        leak_free_areas = leak_free[diffusion].get_areas() if diffusion in leak_free else [np.nan, np.nan]
        rows.append((diffusion, *published, *left_in[diffusion].get_areas(), *leak_free_areas))
    table = pd.DataFrame(rows, columns=["diffusion", *_name_area_columns("printed", "edge left in", LEAK_FREE)])
    note = Note("evaluation.baseline_diffusion", "Popularity has no such setting; its figures are above.")
    return attach_metadata(table, "paper", "Diffusion (Table 2)", [note])


def _summarise_findings(
    nlpmmda: Comparison, rbmmmda: Comparison, popularity: Comparison, diffusions: pd.DataFrame, cases: pd.DataFrame
) -> list[Note]:
    divergent = diffusions[diffusions["diffusion"] > _SINGULAR_DIFFUSION]
    max_difference = (divergent["printed AUC"] - divergent["edge left in AUC"]).abs().max()
    lung, breast = cases.loc[cases["list"] == PAPER_LIST, OVERLAP_COLUMN]
    findings = [
        t"The printed micro AUC is {PUBLISHED[MICRO][0]}. With each pair's edge left in the network it is "
        t"{nlpmmda.left_in.auroc:.4f} (popularity {popularity.left_in.auroc:.4f}). "
        t"That the authors left it in is our inference.",
        t"Did not reproduce leak-free: the AUC is {nlpmmda.leak_free.auroc:.4f} "
        t"(popularity {popularity.leak_free.auroc:.4f}), and the best-scored type is right for "
        t"{nlpmmda.leak_free.top1:.3f} of pairs (popularity {popularity.leak_free.top1:.3f}).",
        t"Did not reproduce above a diffusion of 0.5, where the paper's iteration diverges: "
        t"the fixed point's AUC is up to {max_difference:.2f} from Table 2.",
        t"RBMMMDA did not reproduce: printed at {PUBLISHED_RBMMMDA_AUC}, it gives {rbmmmda.left_in.auroc:.4f} "
        t"with the pair left in and {rbmmmda.leak_free.auroc:.4f} leak-free.",
        t"Of the printed top 50 we find {lung} for lung and {breast} for breast. "
        t"typed-2.0 has 1,675 of the paper's 1,680 triples.",
    ]
    return [Note("evaluation.finding", finding) for finding in findings]
