"""Export of the folds for an external model, and evaluation of its score files."""

import json
import shlex
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior import InputError
from mirprior.models.published.network import StaticSimilarities


def read_tsv(path):
    return pd.read_csv(path, sep="\t")


def add_popularity_scores(directory):
    """Add popularity scores, computed from the exported files only, to those in `directory`. Return all the rows."""
    tables = []
    for file in sorted(directory.glob("fold-*-score.tsv")):
        known, queries = read_tsv(file.with_name(file.name.replace("score", "known"))), read_tsv(file)
        mirna, disease = (queries[axis].map(known[axis].value_counts()).fillna(0) + 1 for axis in ("mirna", "disease"))
        tables.append(queries.assign(score=mirna * disease))
        tables[-1].to_csv(file, sep="\t", index=False)
    return pd.concat(tables, ignore_index=True)


@pytest.fixture
def directory(small, tmp_path):
    mirprior.export_folds(tmp_path / "folds", small)
    return tmp_path / "folds"


@pytest.mark.parametrize("protocol", ["pairs", "new-disease", "time", "rolling"])
def test_export_directory_with_added_scores_is_evaluated(dated, tmp_path, protocol):
    mirprior.export_folds(tmp_path, dated, protocol, folds=2, repeats=2)
    add_popularity_scores(tmp_path)
    result = mirprior.evaluate(
        dated, [], protocol, folds=2, repeats=2, scores={"external": tmp_path}, baseline="external"
    )
    assert (result.table["difference"] == 0).all()


def test_shuffled_score_file_gives_the_metrics_of_its_model(small, directory, tmp_path):
    add_popularity_scores(directory).sample(frac=1, random_state=0).to_csv(tmp_path / "external.csv", index=False)
    result = mirprior.evaluate(small, [], scores=[tmp_path / "external.csv"])
    assert result.get_value("external.csv", "ap") == result.get_value("popularity", "ap")


def test_export_matches_its_manifest_and_has_no_labels(small, directory):
    manifest = json.loads((directory / "manifest.json").read_text())
    expected_files = {
        name.replace("-N-", f"-{index}-") for name in manifest["files"] for index in range(manifest["folds"])
    }
    assert expected_files | {"manifest.json"} == {file.name for file in directory.iterdir()}
    similarity = read_tsv(directory / "disease-similarity-1.tsv").set_index("disease")
    assert tuple(similarity.index) == tuple(similarity.columns) == tuple(sorted(small.diseases))
    in_data_order = similarity.loc[list(small.diseases), list(small.diseases)]
    np.testing.assert_allclose(in_data_order, StaticSimilarities(small).semantic, atol=1e-6)
    assert set(read_tsv(directory / "sequences.tsv")["mirna"]) == set(small.mirnas)
    queries = read_tsv(directory / "fold-0-score.tsv")
    assert (
        list(queries) == ["fold", "mirna", "disease"] and queries.merge(read_tsv(directory / "fold-0-train.tsv")).empty
    )


def test_exported_sequences_match_mirbase(real, tmp_path):
    mirprior.export_folds(tmp_path, "typed-2.0", "types", folds=2)
    sequences = read_tsv(tmp_path / "sequences.tsv").set_index("mature")["sequence"]
    assert sequences["hsa-miR-21-5p"] == "UAGCUUAUCAGACUGAUGUUGA"


def test_scores_for_other_folds_or_a_subset_of_folds_are_rejected(small, directory):
    unscored = shutil.copy(directory / "fold-3-score.tsv", directory.parent)
    with pytest.raises(InputError, match=r"No file in .* has scores"):
        mirprior.evaluate(small, [], scores=directory)
    add_popularity_scores(directory)
    with pytest.raises(InputError, match=r"other folds .* --seed 0"):
        mirprior.evaluate(small, [], scores=directory, seed=1)
    shutil.copy(unscored, directory)
    with pytest.raises(InputError, match=r"fold 3: .* is missing"):
        mirprior.evaluate(small, [], scores=directory)


@pytest.mark.parametrize("problem", ["is missing", "is repeated", "has no finite score", "is not in the data"])
def test_invalid_score_file_error_names_the_pair(small, directory, tmp_path, problem):
    scored = add_popularity_scores(directory)
    last = scored[-1:]
    replacements = {
        "is missing": [],
        "is repeated": [last, last],
        "has no finite score": [last.assign(score=np.nan)],
        "is not in the data": [last.assign(disease=last["disease"] + "x")],
    }
    pd.concat([scored[:-1], *replacements[problem]]).to_csv(tmp_path / "external.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match=rf"fold 4: \({last['mirna'].item()}, {last['disease'].item()}x?\) {problem}"):
        mirprior.evaluate(small, [], scores=[tmp_path / "external.tsv"])


def test_command_printed_by_the_export_evaluates_its_scores(run, tmp_path):
    exported = run("evaluate", "--data", "example", "--folds", 2, "--as-filed", "--export-folds", tmp_path / "my folds")
    add_popularity_scores(tmp_path / "my folds")
    _, *arguments = shlex.split(exported.stderr.splitlines()[-1])
    rows = run(*arguments, "--baseline", "my folds", "--format", "json")
    assert {(row["model"], row["difference"]) for row in rows} == {("my folds", 0), ("popularity", 0)}


def test_exported_files_are_independent_of_axis_order(small, shuffled, tmp_path):
    """Temporal folds are independent of the axis order, so the files must be too."""
    mirprior.export_folds(tmp_path / "first", small, "time")
    mirprior.export_folds(tmp_path / "second", shuffled(small), "time")
    files = list((tmp_path / "first").glob("*.tsv"))
    assert len(files) == 7
    for file in files:
        assert file.read_text() == (tmp_path / "second" / file.name).read_text(), file.name


def test_query_pairs_of_a_rolling_fold_are_independent_of_later_papers(dated, tmp_path):
    cuts = [20_000_500, 20_000_700]
    mirprior.export_folds(tmp_path / "rolling", dated, "rolling", cut=cuts)
    mirprior.export_folds(tmp_path / "time", dated.select_before(cuts[1]), "time", cut=cuts[0])
    pd.testing.assert_frame_equal(*(read_tsv(tmp_path / name / "fold-0-score.tsv") for name in ("rolling", "time")))


def test_query_pairs_are_independent_of_the_test_set_and_ignored_pairs(small, made_up, tmp_path):
    mirprior.export_folds(tmp_path, small, "external", test=made_up(rows=60, seed=1), ignore=made_up(rows=40, seed=2))
    assert len(read_tsv(tmp_path / "fold-0-score.tsv")) == (~small.known).sum()


@pytest.mark.parametrize("protocol", ["pairs", "leave-one-out", "triples", "new-disease", "new-mirna"])
def test_query_pairs_omit_only_known_pairs_of_their_names(small, tmp_path, protocol):
    mirprior.export_folds(tmp_path, small, protocol, folds=2)
    queries, known = read_tsv(tmp_path / "fold-0-score.tsv"), read_tsv(tmp_path / "fold-0-known.tsv")
    query_pairs = set(zip(queries["mirna"], queries["disease"], strict=True))
    gaps = set(product(set(queries["mirna"]), set(queries["disease"]))) - query_pairs
    assert gaps <= set(zip(known["mirna"], known["disease"], strict=True))
