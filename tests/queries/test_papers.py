"""The notes on the status of a pair."""

import pandas as pd
import pytest

import mirprior


@pytest.fixture(scope="module")
def prediction():
    rows = [
        ("mir-21", "Lung Neoplasms", 101),
        ("mir-21", "Lung Neoplasms", 102),
        ("mir-22", "Lung Neoplasms", None),
        ("mir-155", "Lung Neoplasms", 103),
        ("mir-155", "Lung Adenocarcinoma", 104),
        ("mir-126", "Glioma", 105),
    ]
    return mirprior.fit(mirprior.load(pd.DataFrame(rows, columns=["mirna", "disease", "pmid"])))


@pytest.mark.parametrize(
    ("mirna", "prefix"),
    [
        ("mir-21", "May not be new: 2 papers under Lung Neoplasms."),
        ("mir-22", "May not be new: listed under Lung Neoplasms."),
        ("mir-155", "This pair is in"),
        ("mir-126", "This pair is not in"),
    ],
)
def test_first_note_gives_the_status_and_any_papers_on_a_parent(prediction, mirna, prefix):
    assert prediction.explain(mirna, "lung adenocarcinoma").attrs["notes"][0].startswith(prefix)


def test_note_distinguishes_the_total_from_the_probability(prediction):
    notes = prediction.explain("mir-126", "lung adenocarcinoma").attrs["notes"]
    assert any("score, which is then calibrated to the probability" in note for note in notes)
