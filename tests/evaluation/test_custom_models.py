"""Model names, `package.module:Class`, and records, which must never import an untrusted class."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest

import mirprior
from mirprior import InputError
from mirprior.base.notes import Option
from mirprior.evaluation.model_set import parse_models, parse_score_files
from mirprior.evaluation.record import replay_record, write_record
from mirprior.models.custom import build_trusted_model, hash_source

FIXTURE_DIRECTORY = Path(__file__).parent
MODULE_SOURCE = """
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Path("imported").touch()


class Counts:
    def __init__(self, sign=1.0, square=False, depth=None, seed=0):
        self.sign, self.square, self.depth, self.seed = sign, square, depth, seed

    def fit(self, data):
        return self.sign * (data.known.sum(1, keepdims=True) + 1) * (data.known.sum(0) + 1)


@dataclass
class Noise:
    seed: int = 0

    def fit(self, data):
        return np.random.default_rng(self.seed).random(data.shape)


class RequiresSize(Counts):
    def __init__(self, size):
        pass
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MODULE_SOURCE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path / "mine.py"
    sys.modules.pop("mine", None)


def test_names_settings_and_sweeps_are_parsed_without_collisions(module):
    texts = ["Ridge:penalty=3", "EASE 10 = ridge:penalty=10", "Mine=mine:Counts", "mine:Counts:square=true"]
    assert parse_models(texts, ["sign=1,-1"]) == {
        "ridge:penalty=3": "ridge:penalty=3",
        "EASE 10": "ridge:penalty=10",
        "Mine:sign=1": "mine:Counts:sign=1",
        "Mine:sign=-1": "mine:Counts:sign=-1",
        "mine:Counts:square=true:sign=1": "mine:Counts:square=true:sign=1",
        "mine:Counts:square=true:sign=-1": "mine:Counts:square=true:sign=-1",
    }
    with pytest.raises(InputError, match="both named 'A'"):
        parse_models(["A=ridge", "A=hgimda"])
    Path("a=1.tsv").touch()
    assert parse_score_files(["a=1.tsv", "Theirs=a=1.tsv"], []) == {"a=1.tsv": "a=1.tsv", "Theirs": "a=1.tsv"}


def test_custom_class_receives_its_settings_and_the_seed(module):
    model = build_trusted_model("mine:Counts:sign=-2:square=False:depth=3", seed=7)
    assert vars(model) == {"sign": -2, "square": False, "depth": 3, "seed": 7}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("absent:Counts", "Cannot import absent"),
        ("mine:Path", "no class Path with a method"),
        ("mine:RequiresSize", "missing a required argument: 'size'"),
        ("mine:Counts:nope=1", "no setting 'nope'"),
        ("ridge:penalty", "penalty cannot be ''"),
    ],
)
def test_invalid_class_error_names_the_cause(module, spec, message):
    with pytest.raises(InputError, match=message):
        build_trusted_model(spec)


def test_command_runs_a_custom_class_in_workers_without_the_cache(module, run):
    arguments = ["evaluate", "--data", "example", "--model", "Mine=mine:Counts", "--folds", 2, "--format", "json"]
    first = run(*arguments, "--jobs", 2, "--record", "run.json")[0]
    assert (first["model"], first["difference"]) == ("Mine", 0)
    module.write_text(MODULE_SOURCE.replace("self.sign * ", "-self.sign * "))
    assert run("evaluate", "--replay", "run.json", "--model", "mine:Counts", "--format", "json")[0]["difference"] < 0
    assert "Leave out --seed" in run("evaluate", "--replay", "run.json", "--seed", 3, expect=2).stderr


@pytest.mark.parametrize(
    "injected", [{"models": {"ridge": "mine:Counts"}}, {"models": ["mine:Counts:sign=2"]}, {"baseline": "mine:Counts"}]
)
def test_replay_does_not_import_an_untrusted_class(module, injected):
    record = json.loads((FIXTURE_DIRECTORY / "format-1.json").read_text())
    record["arguments"] |= injected
    Path("run.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="add: `trusted='mine:Counts'`") as error:
        replay_record(Path("run.json"), trusted=["mine:Other"])
    assert error.value.note.render(Option.format_flag).endswith("add: --model mine:Counts")
    assert not Path("imported").exists()


def test_fit_does_not_import_a_custom_class(module, small):
    sys.path.append(str(module.parent))
    with pytest.raises(InputError, match="only `evaluate` loads"):
        mirprior.fit(small, "mine:Counts").rank("glioma")
    assert not Path("imported").exists()


def test_replay_reproduces_the_run_and_detects_changed_data(made_up, tmp_path):
    made_up().to_csv(tmp_path / "data.csv", index=False)
    first = mirprior.evaluate(tmp_path / "data.csv", {"R": "ridge:penalty=7"}, baseline="R", folds=3, seed=4)
    write_record(first, tmp_path / "record.json")
    pd.testing.assert_frame_equal(replay_record(tmp_path / "record.json").table, first.table)
    made_up(seed=1).to_csv(tmp_path / "data.csv", index=False)
    assert "The data is not what it was" in replay_record(tmp_path / "record.json").notes[0]


def test_format_1_record_reproduces_its_table():
    """Both files were written by that release. Each BLAS breaks ties between ridge scores differently."""
    evaluation = replay_record(FIXTURE_DIRECTORY / "format-1.json")
    expected = pd.read_csv(FIXTURE_DIRECTORY / "format-1.tsv", sep="\t")
    expected.loc[expected["model"] != "popularity", ["low", "high"]] = float("nan")  # Five diseases have no interval.
    pd.testing.assert_frame_equal(
        evaluation.table.iloc[:, : expected.shape[1]], expected, check_dtype=False, atol=0.015
    )
    assert "retracted papers" in evaluation.notes[0]


def test_unreplayable_record_error_names_the_cause(small, tmp_path):
    path = tmp_path / "record.json"
    write_record(mirprior.evaluate(small, [], folds=2), path)
    record = json.loads(path.read_text())
    for content, message in (
        (record, "Python objects"),
        (record | {"format_version": 99}, "a later mirprior"),
        (record | {"arguments": record["arguments"] | {"seed": "x"}}, "not the record"),
        ([], "not the record"),
    ):
        path.write_text(json.dumps(content))
        with pytest.raises(InputError, match=message):
            replay_record(path)


def test_replay_detects_an_edited_class_and_changed_scores(module):
    mirprior.export_folds("folds", "example", folds=2)
    for file in Path("folds").glob("*-score.tsv"):
        pd.read_csv(file, sep="\t").assign(score=0).to_csv(file, sep="\t", index=False)
    record = Path("run.json")
    write_record(mirprior.evaluate("example", {"Mine": "mine:Counts"}, folds=2, scores={"Theirs": "folds"}), record)

    def get_changed_parts():
        notes = replay_record(record, trusted=["mine:Counts"]).notes
        return [note.fields["part"] for note in notes if note.code == "evaluation.changed"]

    assert get_changed_parts() == []
    module.write_text(MODULE_SOURCE.replace("+ 1", "+ 2"))
    assert get_changed_parts() == ["code of the model Mine"]
    pd.read_csv(file, sep="\t").assign(score=1).to_csv(file, sep="\t", index=False)
    assert get_changed_parts() == ["code of the model Mine", "score file of Theirs"]


def test_source_hash_covers_the_whole_package_of_a_class(module):
    Path("package").mkdir()
    Path("package/model.py").write_text(MODULE_SOURCE)
    Path("package/helper.py").write_text("DEPTH = 1")
    build_trusted_model("package.model:Counts")
    before = hash_source("package.model:Counts")
    Path("package/helper.py").write_text("DEPTH = 2")
    assert hash_source("package.model:Counts") != before


def test_repeats_vary_the_seed_of_an_instance_and_of_a_named_class_alike(module, small):
    noise = build_trusted_model("mine:Noise")
    by_fold = mirprior.evaluate(small, {"object": noise, "named": "mine:Noise"}, "time", repeats=3).by_fold
    aurocs = by_fold.query("metric == 'auroc'").pivot(index="seed", columns="model", values="value")
    assert aurocs["object"].tolist() == aurocs["named"].tolist() and aurocs["object"].nunique() == 3
    single_run = mirprior.evaluate(small, noise, "time", seed=9)
    assert single_run.get_value("Noise", "auroc") == pytest.approx(aurocs["object"][0])


def test_non_dataclass_instance_is_recorded_with_its_settings_and_a_fixed_seed_note(module, small):
    counts = type(build_trusted_model("mine:Counts"))(depth=object(), seed=5)
    result = mirprior.evaluate(small, counts, folds=2, repeats=2)
    assert result.record["settings"]["Counts"] == {"sign": 1.0, "square": False, "depth": "<object>", "seed": 5}
    assert any(note.startswith("Counts keeps its own seed") for note in result.notes)
    with pytest.raises(InputError, match=r"an instance of it, such as Counts\(\)"):
        mirprior.evaluate(small, type(counts))
