"""The folds, against a reference implementation on the evidence rows."""

import numpy as np
import pandas as pd
import pytest

import mirprior
from mirprior.evaluation.external import load_external_pairs
from mirprior.evaluation.protocols import PROTOCOLS, REFERENCE_CUT, TIME_PROTOCOLS, Splitter

RANDOM_PROTOCOLS = ["pairs", "types", "triples", "new-disease", "new-mirna"]
LUNG, NSCLC = "Lung Neoplasms", "Carcinoma, Non-Small-Cell Lung"


def compute_known(data, with_types):
    """Return the known pairs or triples, by propagating each row from its disease to every ancestor."""
    known = np.zeros((*data.shape, len(data.types) + 1), bool)
    for row, annotated_column, type_index in zip(
        data.records.mirna, data.records.disease, data.records.type, strict=True
    ):
        ancestors = data.disease_records[annotated_column].lineage
        for column, disease in enumerate(data.disease_records):
            if column == annotated_column or disease.key in ancestors:
                known[row, column, type_index] = True
    return known[:, :, :-1] if with_types else known.any(2)


def build_folds(data, protocol, **settings):
    splitter = Splitter(data, protocol, **settings)
    return [splitter.build_fold(index, 0) for index in range(splitter.fold_count)]


def get_pair_names(data, mask):
    return {(data.mirnas[row], data.diseases[column]) for row, column in np.argwhere(mask)}


def build_table(*rows):
    return pd.DataFrame(rows, columns=["mirna", "disease", "pmid"])


@pytest.mark.parametrize("protocol", [*RANDOM_PROTOCOLS, *TIME_PROTOCOLS])
def test_training_data_does_not_leak_test_labels(dated, protocol):
    assert (dated.known != dated.matrix).any()
    for training, test, negatives in build_folds(dated, protocol):
        labels, training_labels = compute_known(dated, test.ndim == 3), compute_known(training, test.ndim == 3)
        assert labels[test].all() and not training_labels[test].any() and not labels[negatives].any()
        training_pairs = compute_known(training, with_types=False)
        if protocol in ("pairs", "triples"):
            assert (test == labels & ~training_labels).all() and (negatives == ~labels).all()
        elif protocol == "types":
            assert not training_pairs[test.any(2)].any()
        elif protocol == "new-disease":
            assert not training_pairs[:, (test | negatives).any(0)].any()
        elif protocol == "new-mirna":
            assert not training_pairs[(test | negatives).any(1)].any()


@pytest.mark.parametrize("protocol", [*RANDOM_PROTOCOLS, "leave-one-out"])
def test_folds_partition_the_direct_annotations(dated, protocol):
    data = dated if protocol == "leave-one-out" else dated.as_filed()
    held_out_counts = sum(fold.test.astype(int) for fold in build_folds(data, protocol))
    assert (held_out_counts == (dated.tensor if held_out_counts.ndim == 3 else dated.matrix)).all()


def test_pair_propagated_before_the_cut_is_not_a_positive():
    earlier = [("mir-1", NSCLC, 1), ("mir-21", "Glioma", 2), ("mir-22", "Glioma", 3)]
    data = mirprior.load(build_table(*earlier, ("mir-1", LUNG, 11), ("mir-21", NSCLC, 12)))
    (fold,) = build_folds(data, "time", cut=10)
    assert get_pair_names(data, fold.test) == {("hsa-mir-21", NSCLC), ("hsa-mir-21", LUNG)}
    assert get_pair_names(data, fold.negatives) == {
        ("hsa-mir-22", NSCLC),
        ("hsa-mir-22", LUNG),
        ("hsa-mir-1", "Glioma"),
    }


def test_external_pair_propagates_to_a_broader_disease_of_the_training_data():
    data = mirprior.load(build_table(("mir-1", LUNG, 1), ("mir-21", "Glioma", 2), ("mir-22", "Glioma", 3)))
    later = build_table(("mir-21", NSCLC, 11), ("mir-22", "Glioma", 12))
    (fold,) = build_folds(data, "external", external=load_external_pairs(data, later))
    assert get_pair_names(data, fold.test) == {("hsa-mir-21", LUNG)}
    assert get_pair_names(data, fold.negatives) == {("hsa-mir-22", LUNG)}
    assert not get_pair_names(data, load_external_pairs(data.as_filed(), later).known) & get_pair_names(data, fold.test)


def test_rolling_folds_train_before_their_cut_and_have_disjoint_positives(dated):
    cuts = Splitter(dated, "rolling").cuts
    folds = build_folds(dated, "rolling")
    assert len(cuts) == 5 and sum(fold.test.astype(int) for fold in folds).max() == 1
    for cut, next_cut, fold in zip(cuts, [*cuts[1:], 10**9], folds, strict=True):
        assert fold.training.all_records.pmid.max() < cut
        assert compute_known(dated.select_before(next_cut), with_types=False)[fold.test].all()
    (last,) = build_folds(dated, "time", cut=cuts[-1])
    assert (last.test == folds[-1].test).all() and (last.negatives == folds[-1].negatives).all()


def test_default_cut_leaves_most_evidence_for_training(real):
    assert Splitter(mirprior.load("hmdd-3.2"), "time").cuts[0] == REFERENCE_CUT
    current = mirprior.load("current")
    assert (current.records.pmid < Splitter(current, "time").cuts[0]).mean() == pytest.approx(0.75, abs=0.02)


def test_this_module_covers_every_protocol():
    assert set(PROTOCOLS) == {*RANDOM_PROTOCOLS, *TIME_PROTOCOLS, "leave-one-out", "external"}
