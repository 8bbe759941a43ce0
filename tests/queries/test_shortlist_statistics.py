"""A shortlist reports the user's p-values and fold changes with their correct labels and signs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.queries.inputs.contrast import warn_if_reversed
from mirprior.tables.io.files import Upload

THYROID_TABLE = Path(__file__).parents[2] / "docs/thyroid.csv"


@pytest.fixture
def prediction(real, findings):
    return mirprior.fit(findings, "popularity")


def join_warnings(result):
    return " ".join(note for note in result.attrs["notes"] if note.severity == "warning")


def test_raw_p_values_of_a_filtered_table_stay_unadjusted(prediction):
    table = Upload("hits.csv", b"miRNA,RQ,P.Value\nmiR-675-3p,0.21,0.012\nmiR-503-5p,4.4,<0.001\n")
    result = prediction.shortlist(table, "heart failure").set_index("mature")
    assert result["adjusted_p"].isna().all()
    assert result["p_value"]["hsa-miR-675-3p"] == 0.012
    assert "(unadjusted p = 0.012)" in result["why"]["hsa-miR-675-3p"]
    assert "(unadjusted p < 0.001)" in result["why"]["hsa-miR-503-5p"]
    assert "cannot be corrected for multiple testing" in join_warnings(result)


def test_ratio_and_its_inverse_meet_the_same_threshold(prediction):
    table = pd.DataFrame({"miRNA": ["hsa-miR-675-3p", "hsa-miR-503-5p"], "Fold change": [0.4, 2.5], "padj": 0.001})
    assert len(prediction.shortlist(table, "heart failure", min_fold_change=2.5)) == 2


def test_reversed_contrast_is_the_first_note_and_reverse_corrects_it(prediction):
    table = pd.read_csv(THYROID_TABLE, index_col=0)
    flipped = table.assign(log2FoldChange=-table["log2FoldChange"])
    expected = prediction.shortlist(table, "thyroid cancer")
    assert "reversed" not in " ".join(expected.attrs["notes"])
    assert prediction.shortlist(flipped, "thyroid cancer").attrs["notes"][0].code == "contrast.looks_reversed"
    corrected = prediction.shortlist(flipped, "thyroid cancer", reverse=True)
    pd.testing.assert_frame_equal(corrected, expected)
    assert "looks reversed" not in " ".join(corrected.attrs["notes"])


def test_without_patients_a_reversed_contrast_is_detected_from_papers(real):
    names = [f"hsa-mir-{number}" for number in (21, 155, 146, 223, 126, 143, 145)]
    prediction = mirprior.fit(pd.DataFrame({"mirna": names, "disease": "Asthma", "direction": "up"}), "popularity")
    table = pd.DataFrame({"mirna": names, "log2FC": -2, "padj": 0.001, "baseMean": 100})
    for query in (prediction.shortlist, prediction.triage):
        assert "looks reversed" in join_warnings(query(table, "asthma"))
        assert "looks reversed" not in join_warnings(query(table, "asthma", reverse=True))


@pytest.mark.parametrize("count", [0, 3, 5, 8, 20, 200])
def test_random_directions_rarely_trigger_the_reversal_warning(count):
    generator = np.random.default_rng(count)
    names = [f"mir-{number}" for number in range(count)]
    warnings = [warn_if_reversed(names, *generator.choice([-1, 1], (2, count)), "papers") for _ in range(400)]
    assert np.mean([bool(warning) for warning in warnings]) <= 0.05


def test_reverse_requires_a_change_or_direction(prediction):
    with pytest.raises(mirprior.InputError, match="no change or direction"):
        prediction.shortlist(["miR-21"], "asthma", reverse=True)
