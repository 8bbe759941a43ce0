import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.models.default import Default
from mirprior.prediction import fitting


@pytest.fixture
def fit_calls(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path))
    calls, fit_model = [], fitting.fit_model
    monkeypatch.setattr(fitting, "fit_model", lambda *args: calls.append(1) or fit_model(*args))
    return calls


def test_fit_is_cached_by_data_settings_and_seed(small, fit_calls):
    other = small.select_records(np.arange(len(small.records)) > 0)
    counts = []
    for arguments in [
        (small, "ridge"),
        (small, "ridge"),
        (small, "ridge:penalty=1"),
        (small, "ridge", 1),
        (other, "ridge"),
        (small.as_filed(), "ridge"),
    ]:
        mirprior.fit(*arguments)
        counts.append(len(fit_calls))
    assert counts == [1, 1, 2, 3, 4, 5]


def test_fingerprint_covers_every_evidence_column(small):
    for name, column in small.all_records.get_columns().items():
        changed = column.copy()
        changed[0] = "other text" if column.dtype == object else not column[0]
        other = replace(small, all_records=replace(small.all_records, **{name: changed}))
        assert other.fingerprint != small.fingerprint, name


def test_code_version_covers_the_prediction_package(tmp_path):
    shutil.copytree(Path(mirprior.__file__).parent, tmp_path / "mirprior")

    def get_code_version():
        script = "from mirprior.base.cache import compute_code_version; print(compute_code_version())"
        return subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True).stdout

    before = get_code_version()
    with (tmp_path / "mirprior/prediction/scoring.py").open("a") as file:
        file.write("# changed\n")
    assert get_code_version() != before


def test_query_order_changes_no_result(dated):
    first, second = (mirprior.Prediction(dated, cache=False) for _ in range(2))
    scores = first.scores
    table = second.rank("Glioma")
    assert np.array_equal(second.scores, scores)
    pd.testing.assert_frame_equal(first.rank("Glioma"), table)


def test_user_rows_added_to_public_data_need_no_training(dated, monkeypatch):
    public = replace(dated, all_records=replace(dated.all_records, priority=np.ones(len(dated.records), int)))
    before = mirprior.fit(public).rank("Glioma", top=6)
    monkeypatch.setattr(Default, "train", lambda *_: pytest.fail("Default.train was called."))
    user_rows = pd.DataFrame(
        {"mirna": [before["mirna"][0], "miR-9000"], "disease": ["Glioma", "Gout"], "pmid": [None, 31_000_000]}
    )
    prediction = mirprior.fit([public, user_rows])
    after = prediction.rank("Glioma", top=None).set_index("mirna")
    assert before["mirna"][0] not in after.index
    full_scores = prediction.scores[:, prediction.data.diseases.index("Glioma")]
    assert after["score"].tolist() == pytest.approx(
        [full_scores[prediction.data.mirnas.index(name)] for name in after.index], abs=1e-4
    )
