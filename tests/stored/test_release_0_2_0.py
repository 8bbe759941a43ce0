"""The files in 0.2.0/ were written by that release from synthetic rows, and represent files that users have saved.

Never regenerate them. Each .csv or .tsv beside a stored file holds what that release read from it.
"""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.base.files import read_bundle
from mirprior.evaluation.record import replay_record
from mirprior.literature.store.reader import get_store_path, open_store
from mirprior.literature.store.writer import open_writer

FIXTURES = Path(__file__).parent / "0.2.0"
INTERVAL_COLUMNS = ["low", "high"]
"""The interval is computed from the replayed run, by another method than in 0.2.0."""


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """A copy of the fixtures, which the records name by relative path."""
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "copy"))
    return Path.cwd()


@pytest.fixture
def stored_update(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    get_store_path().parent.mkdir()
    return shutil.copy(FIXTURES / "pubmed-1.sqlite", get_store_path())


def assert_equals_file(table, name, ignored_columns=(), tolerance=1e-9):
    separator = "\t" if name.endswith(".tsv") else ","
    expected = pd.read_csv(FIXTURES / name, sep=separator).drop(columns=list(ignored_columns))
    actual = pd.read_csv(io.StringIO(table[expected.columns].to_csv(index=False)))
    pd.testing.assert_frame_equal(actual, expected, atol=tolerance)


def dump_tables(path, names):
    with closing(sqlite3.connect(path)) as database:
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for name in names}


def test_prediction_loads_without_a_refit():
    prediction = mirprior.load_prediction(FIXTURES / "prediction-2.npz")
    assert prediction.data.fingerprint == "0842a92dff4811b616a74d03cbfce94db6e3682770652a3450e13bbb71fd1dcb"
    assert_equals_file(prediction.data.evidence, "prediction-2-evidence.csv")
    ranking = prediction.rank("lung cancer", top=15, reasons=True)
    assert_equals_file(ranking, "prediction-2-rank.csv", tolerance=1e-5)
    notes = " ".join([*ranking.attrs["notes"], *prediction.rank("Asthma").attrs["notes"]])
    assert "6% of the top ten of such a list were reported within about 2 years" in notes
    assert "fitted again" not in notes
    assert prediction.triage(["mir-8001"], "Glioma")["resolved_mirna"].item() == "hsa-mir-9001"


def test_loaded_prediction_is_saved_under_the_same_keys(tmp_path):
    mirprior.load_prediction(FIXTURES / "prediction-2.npz").save(tmp_path / "resaved.npz")
    released, resaved = read_bundle(FIXTURES / "prediction-2.npz"), read_bundle(tmp_path / "resaved.npz")
    assert resaved.arrays.keys() == released.arrays.keys()
    for key, array in released.arrays.items():
        np.testing.assert_array_equal(resaved.arrays[key], array, err_msg=key, strict=True)
    for key in released.meta.keys() - {"mirprior"}:
        assert resaved.meta[key] == released.meta[key], key


def test_new_fit_is_saved_under_the_same_keys(tmp_path):
    mirprior.fit(mirprior.load_prediction(FIXTURES / "prediction-2.npz").data).save(tmp_path / "new.npz")
    assert read_bundle(tmp_path / "new.npz").arrays.keys() == read_bundle(FIXTURES / "prediction-2.npz").arrays.keys()


def test_record_replays_on_the_same_data(working_directory):
    evaluation = replay_record(working_directory / "record-2.json", jobs=1)
    assert evaluation.record["data_sha256"] == json.loads(Path("record-2.json").read_text())["data_sha256"]
    assert [note for note in evaluation.notes if "is not what it was" in note] == [
        "The code is not what it was in record-2.json, so the figures may differ."
    ]
    assert_equals_file(evaluation.table, "record-2.tsv", INTERVAL_COLUMNS, tolerance=1e-6)


def test_exported_folds_are_scored_and_exported_identically(working_directory):
    evaluation = mirprior.evaluate("associations.csv", [], folds=2, scores={"Outside": "folds-1"}, jobs=1)
    assert_equals_file(evaluation.table, "folds-1.tsv", INTERVAL_COLUMNS)
    manifest = mirprior.export_folds("exported", data=["associations.csv"], folds=2)
    released = json.loads(Path("folds-1/manifest.json").read_text())
    assert json.loads(json.dumps(manifest)) | {"mirprior": "0.2.0"} == released
    for path in Path("folds-1").glob("*.tsv"):
        expected = pd.read_csv(path, sep="\t").drop(columns="score", errors="ignore")
        pd.testing.assert_frame_equal(pd.read_csv(Path("exported") / path.name, sep="\t"), expected)


def test_pubmed_store_loads_completely(stored_update):
    store = open_store()
    assert store.state[2:] == (date(2025, 6, 1), True, 4)
    assert store.read_retracted_pmids().tolist() == [41_000_004, 41_000_006]
    assert store.read_mentions(["D005910"])["title"].tolist() == ["miR-22 in glioma", "miR-21-3p promotes glioma"]
    data = mirprior.load("pubmed")
    assert_equals_file(data.evidence, "pubmed-1-evidence.csv")
    assert data.fingerprint == "1dd87556fc4813b93f236ef486985ca2ee06ac571e8a23deed79e2175c41cf41"


def test_pubmed_store_is_rewritten_identically(stored_update):
    with open_writer(stored_update) as writer:
        assert writer.read_missing_pmids() == [41_000_005]
        writer.add_records(writer.read_records(sorted(writer.read_stored_pmids())))
    names = ["spans", "texts", "sentences", "pairs", "retractions", "missing"]
    assert dump_tables(stored_update, names) == dump_tables(FIXTURES / "pubmed-1.sqlite", names)


@pytest.mark.parametrize(
    ("name", "fingerprint"),
    [
        ("current", "e7d912ccc20689ab"),
        ("hmdd-3.2", "6436664e3fffe9d9"),
        ("hmdd-2.0", "749f0732bf3f5e48"),
        ("mirexplorer", "4aa25ccd6ed0360b"),
        ("pairs-5430", "bff6b9629b352adb"),
        ("typed-2.0", "d32ebc394d8a5fd1"),
        ("typed-3.2", "aea413a92e9f602e"),
        ("example", "f6003013fefe4500"),
    ],
)
def test_public_data_set_keeps_its_released_fingerprint(real, name, fingerprint):
    assert mirprior.load(name).fingerprint.startswith(fingerprint)
