"""The files named format-1 were written by mirprior 0.1.0 from synthetic rows. They represent users' saved files,
so never regenerate them. format-1-dated.csv is that release's ranking for lung cancer.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.base.files import Bundle, read_bundle, write_bundle
from mirprior.prediction.fitted_model import REFITTED_NOTE

FIXTURES = Path(__file__).parent


def test_saved_prediction_gives_identical_results(dated, tmp_path):
    prediction = mirprior.fit(dated)
    prediction.save(tmp_path / "saved.npz")
    loaded = mirprior.load_prediction(tmp_path / "saved.npz")
    for run_query in (
        lambda model: model.rank("Asthma"),
        lambda model: model.rank("Glioma", type="target", reasons=True),
        lambda model: model.explain("miR-102", "Glioma"),
        lambda model: model.to_frame(),
    ):
        pd.testing.assert_frame_equal(run_query(loaded), run_query(prediction))
        assert run_query(loaded).attrs == run_query(prediction).attrs
    with np.load(tmp_path / "saved.npz", allow_pickle=False) as archive:
        assert np.array_equal(archive["fit.scores"], prediction.scores)


@pytest.mark.parametrize(("name", "record_count"), [("format-1-undated.npz", 13), ("format-1-dated.npz", 420)])
def test_format_1_loads_all_records_and_scores(name, record_count, tmp_path):
    mirprior.load_prediction(FIXTURES / name).save(tmp_path / "resaved.npz")
    for path in (FIXTURES / name, tmp_path / "resaved.npz"):
        loaded = mirprior.load_prediction(path)
        assert len(loaded.data.evidence) == record_count
        with np.load(FIXTURES / name) as archive:
            assert np.array_equal(loaded.scores, archive["fit.scores"])
            assert np.array_equal(loaded.type_scores, archive["fit.type_scores"])
            assert np.array_equal(loaded.data.evidence["pmid"], archive["evidence.pmid"])


def test_format_1_keeps_its_probabilities_and_propagates_narrower_diseases():
    expected = pd.read_csv(FIXTURES / "format-1-dated.csv").set_index("mirna")
    loaded = mirprior.load_prediction(FIXTURES / "format-1-dated.npz")
    table = loaded.rank("lung cancer", top=None, include_known=True)
    actual = table.set_index("mirna").loc[expected.index]
    narrower = loaded.data.evidence.query("disease == 'Carcinoma, Non-Small-Cell Lung'")["mirna"]
    assert actual["known"].tolist() == expected.index.isin(narrower).tolist()
    assert 0 < actual["known"].sum() < len(actual)
    assert actual["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-5)
    candidates = ~actual["known"]
    assert actual["probability"][candidates].tolist() == pytest.approx(
        expected["probability"][candidates].tolist(), abs=1e-5
    )
    assert REFITTED_NOTE not in table.attrs["notes"]


def test_outdated_weights_are_refitted_with_a_note():
    loaded = mirprior.load_prediction(FIXTURES / "format-1-dated.npz")
    best = loaded.rank("lung cancer").iloc[0]
    explained = loaded.explain(best["mirna"], "lung cancer")
    assert explained["score"][0] == best["score"]
    assert explained["contribution"].sum() == pytest.approx(best["score"], abs=1e-3)
    for table in (explained, loaded.rank("Asthma"), loaded.rank("lung cancer", reasons=True)):
        assert REFITTED_NOTE in table.attrs["notes"]


def test_format_1_resolves_an_alias_without_mirbase():
    row = mirprior.load_prediction(FIXTURES / "format-1-dated.npz").triage(["miR-90001"], "Glioma").iloc[0]
    assert (row["resolved_mirna"], row["status"]) == ("hsa-mir-90001a", "known")


def test_results_are_identical_with_and_without_mirbase(real, made_up, tmp_path, monkeypatch):
    obsolete_names = pd.DataFrame({"mirna": ["hsa-mir-124-1", "hsa-mir-499a"], "disease": "Glioma"})
    mirprior.fit([made_up(), obsolete_names]).save(tmp_path / "saved.npz")
    names = ["miR-124a", "mir-499", "miR-6859-5p", "miR-29", "MIMAT0000422", "miR-99999"]
    with_mirbase = mirprior.load_prediction(tmp_path / "saved.npz").triage(names, "Glioma")
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    pd.testing.assert_frame_equal(
        mirprior.load_prediction(tmp_path / "saved.npz").triage(names, "Glioma"), with_mirbase
    )
    assert with_mirbase["status"].tolist() == ["known", "known", "predicted", "unresolved", "known", "unresolved"]


def test_newer_or_unknown_format_is_rejected(findings, tmp_path):
    path = tmp_path / "saved.npz"
    mirprior.fit(findings, "ridge").save(path)
    meta, arrays = read_bundle(path)
    for changed, message in ((meta | {"format_version": 99}, "Upgrade"), ({}, "not a saved prediction")):
        write_bundle(path, Bundle(changed, arrays))
        with pytest.raises(mirprior.InputError, match=message):
            mirprior.load_prediction(path)


def test_saved_class_path_is_never_imported(findings, tmp_path):
    path = tmp_path / "saved.npz"
    mirprior.fit(findings, "ridge").save(path)
    meta, arrays = read_bundle(path)
    write_bundle(path, Bundle(meta | {"model": "mirprior.models.baselines.ridge:Ridge"}, arrays))
    loaded = mirprior.load_prediction(path)
    assert len(loaded.rank("lung cancer"))
    with pytest.raises(mirprior.InputError, match="needs the model"):
        loaded.rank("Gout")
