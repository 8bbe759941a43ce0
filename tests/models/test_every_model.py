"""One suite over every registered model."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.calibration.sample import select_fold
from mirprior.evaluation.metrics import RankCounts
from mirprior.evaluation.protocols import Splitter
from mirprior.models.interface import fit_model
from mirprior.models.published.network import ClosedForm, Network
from mirprior.models.registry import MODELS, build_model, parse_model_spec

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MAX_RANDOM_AUROC = 0.57
"""An AUROC of 0.5, and three standard errors for about 200 held-out pairs."""
ORDER_TOLERANCE = 0.04
"""In AUROC: a trained model draws different random numbers for each name when the order changes."""


@pytest.fixture(params=MODELS)
def model(request):
    return build_model(request.param, seed=3)


def has_equal_scores(first, second):
    return np.array_equal(first.scores, second.scores) and np.array_equal(first.type_scores, second.type_scores)


def test_fit_is_deterministic_finite_and_does_not_mutate_its_inputs(model, dated):
    before, settings = dated.evidence, dataclasses.asdict(model)
    fit = fit_model(model, dated)
    assert has_equal_scores(fit, fit_model(model, dated))
    assert (fit.scores.shape, fit.type_scores.shape) == (dated.matrix.shape, dated.tensor.shape)
    assert np.isfinite(fit.scores).all() and np.ptp(fit.scores) > 0
    assert dataclasses.asdict(model) == settings
    pd.testing.assert_frame_equal(dated.evidence, before)


def test_retracted_papers_change_no_score(model, dated):
    records = dated.all_records
    is_retracted = np.arange(len(records)) % 5 == 0
    marked = dataclasses.replace(dated, all_records=dataclasses.replace(records, retracted=is_retracted))
    deleted = dataclasses.replace(dated, all_records=records.take(~is_retracted))
    assert marked.fingerprint != deleted.fingerprint
    assert has_equal_scores(fit_model(model, marked), fit_model(model, deleted))


@pytest.fixture(scope="module")
def random_data():
    """Independent random pairs, so that only leakage can predict the held-out ones."""
    rng = np.random.default_rng(0)
    rows, columns = np.nonzero(rng.random((120, 30)) < 0.25)
    table = {"mirna": [f"mir-{2000 + row}" for row in rows], "disease": [f"synthetic {column}" for column in columns]}
    return mirprior.load(pd.DataFrame(table).assign(pmid=1000 + rng.permutation(len(rows))))


@pytest.mark.parametrize("name", MODELS)
def test_no_model_predicts_random_pairs(name, random_data):
    result = mirprior.evaluate(random_data, name, "time", jobs=1)
    assert result.get_value(name, "auroc") < MAX_RANDOM_AUROC


def test_leakage_check_detects_a_similarity_computed_from_all_data(random_data):
    leaky = dataclasses.replace(random_data, misim=Network.from_dataset(random_data).functional)
    assert mirprior.evaluate(leaky, "hdmp", "time", jobs=1).get_value("hdmp", "auroc") > MAX_RANDOM_AUROC


@pytest.mark.parametrize("name", ["default", "popularity", "ridge", "rwrmda"])
def test_rows_and_names_after_the_cut_change_no_score(name, made_up):
    """The other published methods normalise their similarities over all names, by their definitions."""
    earlier = made_up(rows=900, mirnas=150)
    later = made_up(rows=300, mirnas=200, seed=1).replace({"Glioma": "Glioblastoma", "Stroke": "Asthma"})
    later["pmid"] += 1_000_000
    training = Splitter(mirprior.load(pd.concat([earlier, later])), "time", cut=21_000_000).build_fold(0, 0).training
    alone = mirprior.load(earlier)
    assert len(training.mirnas) > len(alone.mirnas) and len(training.diseases) > len(alone.diseases)
    scores = pd.DataFrame(fit_model(build_model(name), training).scores, training.mirnas, training.diseases)
    on_earlier_names = scores.loc[list(alone.mirnas), list(alone.diseases)]
    np.testing.assert_allclose(on_earlier_names, fit_model(build_model(name), alone).scores, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("cleared", [np.s_[:3], np.s_[:, :2], np.s_[:]], ids=["rows", "columns", "everything"])
def test_empty_rows_and_columns_give_finite_scores(model, small, cleared):
    mask = np.zeros(small.shape, bool)
    mask[cleared] = True
    assert np.isfinite(fit_model(model, small.drop_pairs(mask)).scores).all()


@pytest.mark.parametrize(
    "pairs",
    [
        [("miR-1", "asthma")],
        [("miR-1", "asthma"), ("miR-2", "asthma")],
        [("miR-1", "asthma"), ("miR-2", "zzz")],
    ],
)
def test_tiny_data_gives_valid_probabilities(model, pairs):
    data = mirprior.load(pd.DataFrame(pairs, columns=["mirna", "disease"]))
    table = mirprior.fit(data, model).rank("asthma", include_known=True)
    assert len(table) == len(pairs)
    assert table["probability"].between(0, 1).all()


@pytest.mark.parametrize(
    "name", ["hgimda:integration=mean", *(name for name in MODELS if isinstance(build_model(name), ClosedForm))]
)
def test_leave_one_out_equals_refitting(name, made_up):
    rare = pd.DataFrame({"mirna": ["miR-1", "miR-101"], "disease": ["Glioma", "zzz"], "type": "epigenetics"})
    data, model = mirprior.load([made_up(rows=60, mirnas=25), rare]).as_filed(), build_model(name)
    pairs = np.argwhere(data.matrix)
    for (row, column), actual in zip(pairs, model.score_leave_one_out(data, pairs), strict=True):
        mask = np.zeros(data.shape, bool)
        mask[row, column] = True
        expected = model.fit(data.drop_pairs(mask))
        np.testing.assert_allclose(actual.scores[:, 0], expected.scores[:, column], atol=1e-8)
        if expected.type_scores is not None:
            np.testing.assert_allclose(actual.type_scores[:, 0], expected.type_scores[:, column], atol=1e-8)


@pytest.mark.parametrize(
    "name", ["default", "nlpmmda", "ridge", "hdmp", "rlsmda", "rwrmda", "hgimda", "drmda:kernel=rbf"]
)
def test_planted_pattern_is_recovered(name, small):
    held_out = select_fold(small.matrix, 0, 5, 0)
    scores = fit_model(build_model(name), small.drop_pairs(held_out)).scores
    assert (scores[held_out][:, None] > scores[~small.matrix]).mean() > 0.65


def test_settings_are_parsed_and_validated():
    assert build_model("drmda:kernel=rbf:steps=5", seed=2) == dataclasses.replace(
        build_model("drmda"), kernel="rbf", steps=5, seed=2
    )
    for spec in (
        "nope",
        "ridge:nope=1",
        "ridge:penalty",
        "hgimda:integration=sum",
        "ridge:penalty=x",
        "ridge:penalty=nan",
        "nlpmmda:mirna_diffusion=0.5",
    ):
        with pytest.raises(mirprior.InputError):
            build_model(spec)


@pytest.mark.parametrize(
    ("text", "name", "assignments", "is_class_path"),
    [
        ("Ridge", "ridge", [], False),
        ("DRMDA:kernel=rbf:steps=5", "drmda", ["kernel=rbf", "steps=5"], False),
        ("ridge:penalty", "ridge", ["penalty"], False),
        ("ridge:Ridge", "ridge:Ridge", [], True),
        ("Lab.walks:ThreeSteps:damping=1", "Lab.walks:ThreeSteps", ["damping=1"], True),
    ],
)
def test_model_spec_separates_the_name_from_the_assignments(text, name, assignments, is_class_path):
    spec = parse_model_spec(text)
    assert (*spec, spec.is_class_path) == (name, assignments, is_class_path)


@pytest.fixture(scope="module")
def sorted_data():
    """Random pairs, with the miRNAs listed by their first disease as in `pairs-5430`, and a mask of half of them."""
    pairs = np.random.default_rng(0).random((300, 20)) < 0.12
    pairs = pairs[np.argsort(pairs.argmax(1), kind="stable")]
    rows, columns = np.nonzero(pairs)
    table = {
        "mirna": [f"mir-{2000 + row}" for row in rows],
        "disease": [f"synthetic {100 + column}" for column in columns],
    }
    data = mirprior.load(pd.DataFrame(table))
    assert (np.diff(data.matrix.argmax(1)) >= 0).all()
    return data, select_fold(data.matrix, 0, 2, 0)


def compute_order_gain(model, data, held_out, shuffled):
    """Return the AUROC on the `held_out` pairs, minus that after shuffling the axes."""
    training = data.drop_pairs(held_out)
    aurocs = []
    for version in (training, shuffled(training)):
        scores = pd.DataFrame(fit_model(model, version).scores, version.mirnas, version.diseases)
        scores = scores.loc[list(data.mirnas), list(data.diseases)].to_numpy()
        aurocs.append(RankCounts.from_scores(scores[held_out], scores[~data.matrix]).auc.mean())
    return aurocs[0] - aurocs[1]


def test_no_model_gains_from_axis_order(model, sorted_data, shuffled):
    assert abs(compute_order_gain(model, *sorted_data, shuffled)) < ORDER_TOLERANCE


def test_axis_order_check_detects_a_model_that_uses_the_order(sorted_data, shuffled):
    class AxisOrderModel:
        def fit(self, data):
            first_columns = np.where(data.matrix.any(1), data.matrix.argmax(1), data.shape[1])
            inferred_first_columns = np.minimum.accumulate(first_columns[::-1])[::-1]
            return np.equal.outer(inferred_first_columns, np.arange(data.shape[1]))

    assert compute_order_gain(AxisOrderModel(), *sorted_data, shuffled) > 3 * ORDER_TOLERANCE


@pytest.mark.parametrize("name", [name for name in MODELS if name != "default"])
def test_published_method_treats_propagated_pairs_as_direct_annotations(name, small):
    assert (small.known != small.matrix).any()
    evidence = small.evidence
    broader = evidence.query("disease == 'Carcinoma, Non-Small-Cell Lung'").assign(disease="Lung Neoplasms")
    propagated = mirprior.load(pd.concat([evidence, broader])[["mirna", "disease", "type", "pmid"]])
    assert propagated.matrix.sum() > small.matrix.sum()
    assert has_equal_scores(build_model(name).fit(small), build_model(name).fit(propagated))
