import copy
import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior.base.files import read_bundle, write_bundle
from mirprior.base.notes import Note, Option
from mirprior.data import storage
from mirprior.data.check import check_dataset
from mirprior.sources.associations import hmdd_2, hmdd_3


def test_gene_copies_are_merged_and_their_labels_kept(findings):
    rows = findings.evidence.query("mirna == 'hsa-mir-16'")
    assert rows["mirna_label"].tolist() == ["hsa-mir-16-1", "hsa-mir-16-2"]
    assert rows[["type", "pmid", "direction", "causal"]].iloc[0].tolist() == ["tissue", 103, "down", False]


def test_other_is_an_association_without_a_type(findings):
    pair = findings.mirnas.index("hsa-let-7"), findings.diseases.index("Breast Neoplasms")
    assert findings.matrix[pair]
    assert not findings.tensor[pair].any()


def test_dataset_is_immutable(findings):
    for array in (findings.matrix, findings.tensor, findings.records.pmid):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        findings.name = "other"
    table = findings.evidence
    table.loc[:, "sentence"] = ""
    assert findings.evidence["sentence"].all()


@given(st.integers(0, 1000))
def test_drop_pairs_removes_all_records_of_the_masked_pairs(small, seed):
    mask = np.random.default_rng(seed).random(small.shape) < 0.3
    remaining = small.drop_pairs(mask)
    assert (remaining.mirnas, remaining.diseases, remaining.types) == (small.mirnas, small.diseases, small.types)
    assert (remaining.matrix == small.matrix & ~mask).all()
    assert (remaining.tensor == small.tensor & ~mask[:, :, None]).all()
    assert not mask[remaining.records.mirna, remaining.records.disease].any()


def test_drop_pairs_accepts_a_tensor_mask_and_rejects_other_shapes(small):
    mask = np.random.default_rng(0).random(small.tensor.shape) < 0.3
    assert (small.drop_pairs(mask).tensor == small.tensor & ~mask).all()
    with pytest.raises(mirprior.InputError, match="shape"):
        small.drop_pairs(small.matrix.T)


def test_bundle_round_trip_preserves_the_dataset(findings):
    restored = storage.from_bundle(storage.to_bundle(findings))
    assert restored.fingerprint == findings.fingerprint
    pd.testing.assert_frame_equal(restored.evidence, findings.evidence)


def test_axes_do_not_depend_on_row_order(made_up):
    forward, backward = mirprior.load(made_up()), mirprior.load(made_up()[::-1])
    assert (forward.mirnas, forward.diseases) == (backward.mirnas, backward.diseases)
    assert (forward.tensor == backward.tensor).all()


def test_sources_are_pooled_by_resolved_name(findings):
    user_table = pd.DataFrame({"miRNA": ["miR-21-5p", "miR-9"], "Disease": ["lung cancer", "lung tumour"]})
    pooled = mirprior.load([findings, user_table])
    assert pooled.diseases == findings.diseases
    assert pooled.matrix.sum() == findings.matrix.sum() + 1
    columns = ["mirna", "disease", "type", "pmid", "direction", "causal", "sentence", "mirna_label"]
    pd.testing.assert_frame_equal(pooled.evidence[columns][: len(findings.records)], findings.evidence[columns])


def test_check_reports_merged_and_unresolved_names(findings):
    assert {("merged miRNA", "hsa-mir-16"), ("ambiguous miRNA", "hsa-let-7")} <= set(
        check_dataset(findings)[["section", "name"]].itertuples(index=False, name=None)
    )


def test_example_has_a_demonstration_note():
    example = mirprior.load("example")
    assert len(example.diseases) == 5
    assert "demonstration" in example.notes[0]
    for data in (example, mirprior.load("example")):  # The second is always read from the cache.
        assert [note.code for note in data.all_notes] == ["data.demonstration", "data.evidence_ends"]


def test_dropped_and_incomplete_cells_have_coded_notes():
    table = pd.DataFrame({"mirna": ["miR-1", "miR-2"], "disease": ["Gout", ""], "type": ["hunch", "tissue"]})
    row_counts = {note.code: note.fields["row_count"] for note in mirprior.load(table).notes}
    assert row_counts == {"data.incomplete_rows": 1, "data.unknown_codes": 1}


def test_stored_notes_keep_their_code_severity_fields_and_options(findings, tmp_path):
    row_count = 3
    note = Note("table.example", t"Skipped {row_count} rows. Set {Option('sheet', 'A')}.", "warning")
    write_bundle(tmp_path / "data.npz", storage.to_bundle(dataclasses.replace(findings, notes=(note,))))
    bundle = read_bundle(tmp_path / "data.npz")
    assert bundle.meta["notes"] == [str(note)]
    [restored] = storage.from_bundle(bundle).notes
    assert (restored, restored.code, restored.severity) == (note, "table.example", "warning")
    assert restored.fields == {"row_count": 3}
    assert restored.render(Option.format_flag) == "Skipped 3 rows. Set --sheet A."

    del bundle.meta["note_records"]
    [restored] = storage.from_bundle(bundle).notes
    assert (restored, restored.code) == (str(note), "data.stored")


def test_saved_prediction_keeps_the_codes_of_its_data_notes(tmp_path):
    mirprior.fit("example", "popularity").save(tmp_path / "saved.npz")
    assert [note.code for note in mirprior.load_prediction(tmp_path / "saved.npz").data.notes] == ["data.demonstration"]


def test_no_row_of_hmdd_is_lost(real):
    data = mirprior.load("hmdd-3.2")
    is_in_hierarchy = np.array([disease.in_hierarchy for disease in data.disease_records])[data.records.disease]
    assert (len(hmdd_3.SOURCE.read()), data.notes) == (35_547, ())
    rows = data.evidence
    single_mirna_rows = rows[rows["family"] == ""]
    assert (
        len(single_mirna_rows) + hmdd_3.SOURCE.read()["mirna"].isin(rows["mirna_label"][rows["family"] != ""]).sum()
        == 35_547
    )
    assert rows["pmid"][rows["retracted"]].nunique() == 446
    assert is_in_hierarchy.mean() >= 0.95
    assert {
        "Liver Neoplasms",
        "Carcinoma, Hepatocellular",
        "Colonic Neoplasms",
        "Colorectal Neoplasms",
    } <= set(data.diseases)
    assert len(hmdd_2.SOURCE.read()) == 10_381


@pytest.mark.parametrize(
    ("name", "shape", "pairs", "triples"),
    [
        ("pairs-5430", (495, 383, 0), 5430, 0),
        ("typed-2.0", (324, 169, 4), 1492, 1675),
        ("typed-3.2", (713, 447, 5), 12_534, 16_341),
    ],
)
def test_benchmarks_keep_their_published_shapes_and_counts(real, name, shape, pairs, triples):
    data = mirprior.load(name)
    assert (data.tensor.shape, data.matrix.sum(), data.tensor.sum(), data.misim) == (shape, pairs, triples, None)


def test_mir2disease_loads_as_a_user_supplied_file(real):
    data = mirprior.load(real / "mir2disease/AllEntries.txt")
    assert len(data.records) == 2877
    assert (data.records.direction != 0).sum() == 2851
    assert "Left out" in " ".join(data.notes)


def test_copy_is_read_only_and_has_no_cached_properties(findings):
    assert findings.matrix.any()
    copied = copy.deepcopy(findings)
    assert "matrix" not in vars(copied) and not copied.records.pmid.flags.writeable
    assert copied.fingerprint == findings.fingerprint
