import logging
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mirprior.base.errors import InputError
from mirprior.biology import availability
from mirprior.biology.cohorts import COHORTS, select_cohorts
from mirprior.biology.formatting import build_statements
from mirprior.biology.lookup import Biology, BiologyRecord
from mirprior.biology.patients import (
    Measurement,
    compare_groups,
    get_overall_status,
    load_measurements,
    select_primary_measurement,
)
from mirprior.names.diseases import build_disease
from mirprior.names.mesh_file import get_vocabulary
from mirprior.sources import source
from mirprior.sources.expression import fantom5, mirmine

COHORTS_BY_CODE = {cohort.code: cohort for cohort in COHORTS}


def get_record(mirna, disease=None, arm="") -> BiologyRecord:
    biology = Biology(disease and build_disease(disease))
    return biology.get_record(mirna, biology.get_matures(mirna, arm)[0])


def get_sentences(record, topic):
    return " ".join(statement.sentence for statement in build_statements(record) if statement.topic == topic)


@pytest.mark.parametrize(
    ("code", "mirna", "change"),
    [
        ("KIRC", "hsa-mir-210", 3.47),
        ("KIRC", "hsa-mir-141", -5.38),
        ("BRCA", "hsa-mir-21", 2.32),
        ("THCA", "hsa-mir-146b", 4.63),
        ("LIHC", "hsa-mir-139", -2.16),
    ],
)
def test_fold_changes_match_reference_values(real, code, mirna, change):
    measurement = load_measurements(COHORTS_BY_CODE[code])[mirna]
    assert measurement.log2_fold_change == pytest.approx(change, abs=0.005)
    assert measurement.status == ("up" if change > 0 else "down")
    assert measurement.adjusted_p < 1e-10


def test_status_is_not_measured_without_normal_samples(real):
    record = get_record("hsa-mir-21", "colon cancer")
    assert get_overall_status(record.measurements) == "not measured"
    assert np.isnan(record.measurements[0].log2_fold_change)
    assert "not measured" in get_sentences(record, "patients")
    assert get_record("hsa-mir-21", "glioblastoma").measurements == []


def test_compare_groups_matches_per_column_welch_tests():
    generator = np.random.default_rng(0)
    tumours = pd.DataFrame(generator.normal(np.arange(6) / 3, 1, (20, 6))).assign(absent=0.0)
    normals = pd.DataFrame(generator.normal(0, 2, (9, 6))).assign(absent=0.0)
    change, adjusted_p = compare_groups(tumours, normals)
    p_values = np.array([stats.ttest_ind(tumours[name], normals[name], equal_var=False).pvalue for name in range(6)])
    expected = [min(other * 6 / (p_values <= other).sum() for other in p_values if other >= p) for p in p_values]
    assert adjusted_p == pytest.approx([*expected, 1])
    assert change[5] == pytest.approx(tumours[5].mean() - normals[5].mean())


def test_opposite_changes_have_mixed_status():
    def build_measurement(code, tumour_count, change):
        return Measurement(COHORTS_BY_CODE[code], tumour_count, 30, change, 1e-9, [50] * 5, [50] * 5)

    unchanged = build_measurement("KIRP", 300, 0.1)
    up, down = build_measurement("KIRC", 250, 2), build_measurement("KICH", 60, -2)
    statuses = [get_overall_status(group) for group in ([], [unchanged], [unchanged, up], [up, down])]
    assert statuses == ["not measured", "unchanged", "up", "mixed"]
    assert select_primary_measurement([unchanged, up, down]) is up


@pytest.mark.parametrize(
    ("disease", "codes", "is_broader"),
    [
        ("lung cancer", "LUAD LUSC", False),
        ("NSCLC", "LUAD LUSC", False),
        ("kidney cancer", "KICH KIRC KIRP", False),
        ("colorectal cancer", "COAD READ", False),
        ("Head and Neck Neoplasms", "HNSC", False),
        ("Triple Negative Breast Neoplasms", "BRCA", True),
        ("Tongue Neoplasms", "HNSC", True),
        ("Small Cell Lung Carcinoma", "", False),
        ("Osteosarcoma", "", False),
        ("Liver Diseases", "", False),
        ("heart failure", "", False),
    ],
)
def test_select_cohorts_follows_the_disease_hierarchy(disease, codes, is_broader):
    selection = select_cohorts(build_disease(disease))
    assert ([cohort.code for cohort in selection.cohorts], selection.is_broader) == (codes.split(), is_broader)


@pytest.mark.parametrize("cohort", COHORTS, ids=list(COHORTS_BY_CODE))
def test_study_code_selects_its_cohort(cohort):
    selection = select_cohorts(build_disease(f"TCGA-{cohort.code}"))
    assert cohort in selection.cohorts
    assert not selection.is_broader


def test_cohort_disease_ids_are_in_the_vocabulary():
    assert all(
        disease_id in get_vocabulary().headings for cohort in COHORTS for disease_id in cohort.disease_ids.split()
    )


@pytest.mark.parametrize(
    ("mirna", "mature", "atlas", "tissue"),
    [
        ("hsa-mir-122", "hsa-miR-122-5p", "FANTOM5", "hepatocyte"),
        ("hsa-mir-122", "hsa-miR-122-5p", "miRmine", "liver"),
        ("hsa-mir-1", "hsa-miR-1-3p", "FANTOM5", "skeletal muscle"),
    ],
)
def test_tissue_specific_mirna_is_highest_in_its_tissue(real, mirna, mature, atlas, tissue):
    record = get_record(mirna)
    assert record.mature.name == mature
    assert next(level.tissue for level in record.levels if level.source == atlas).startswith(tissue)
    assert tissue in get_sentences(record, "expression")


def test_blood_expression_is_reported(real):
    red_cell = get_record("hsa-mir-451a")
    assert red_cell.blood_rpm > 10_000
    assert "plasma" in get_sentences(red_cell, "expression")
    assert get_sentences(get_record("hsa-mir-302b"), "blood").startswith("Not found")


def test_arm_role_and_targets_are_per_arm(real):
    major, minor = get_record("hsa-mir-21", "breast cancer"), get_record("hsa-mir-21", "breast cancer", "3p")
    assert "dominant" in get_sentences(major, "arm")
    assert "minor" in get_sentences(minor, "arm")
    assert (major.targets[0].gene, major.targets[0].disease_term) == ("PTEN", "Breast cancer")
    assert len(major.targets) > 5 * len(minor.targets) > 0
    assert not any(target.is_cancer_gene for target in get_record("hsa-mir-21", "asthma").targets)


def test_statement_pmids_are_those_that_its_sentence_cites(real):
    by_topic = {statement.topic: statement for statement in build_statements(get_record("hsa-mir-21", "breast cancer"))}
    targets = by_topic.pop("targets")
    assert len(targets.pmids) > 2
    assert targets.pmids == tuple(dict.fromkeys(map(int, re.findall(r"PMID (\d+)", targets.sentence))))
    assert not any(statement.pmids for statement in by_topic.values())


@pytest.mark.parametrize(
    ("disease", "codes"),
    [
        ("thyroid cancer", ["biology.cohorts"]),
        ("Osteosarcoma", ["biology.no_cohort"]),
        ("glioblastoma", ["biology.no_tumours", "biology.unsampled_organ"]),
        ("heart failure", ["biology.unsampled_organ"]),
        ("asthma", []),
    ],
)
def test_note_codes_depend_on_the_disease(real, disease, codes):
    assert [note.code for note in Biology(build_disease(disease)).get_notes()] == codes


def test_mirna_missing_from_mirgenedb_is_reported(real):
    record = get_record("hsa-mir-4302")
    assert "does not list" in get_sentences(record, "annotation")
    assert get_sentences(record, "expression").count("none of") >= 1
    assert all(statement.source for statement in build_statements(record))


def test_missing_sources_yield_a_note_and_no_statements(real, tmp_path, monkeypatch):
    shutil.copytree(real / "mirbase-22", tmp_path / "mirbase-22")
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    biology = Biology(build_disease("thyroid cancer"))
    record = biology.get_record("hsa-mir-21", biology.get_matures("hsa-mir-21")[0])
    assert [statement.topic for statement in build_statements(record)] == ["orthologues"]
    assert "mirprior data fetch tcga fantom5 mirmine mirtarbase disease-genes mirgenedb`" in biology.get_notes()[-1]
    assert [note.code for note in biology.get_notes()] == ["biology.missing_sources"]


def test_failed_download_is_retried_only_after_the_delay(tmp_path, monkeypatch, caplog):
    attempts = []

    def fail_download(files):
        attempts.append(files)
        raise InputError("no connection\nmanual instructions", summary="no connection")

    monkeypatch.setattr(source, "download_all", fail_download)
    monkeypatch.setenv("MIRPRIOR_DATA", str(tmp_path))
    monkeypatch.delenv("MIRPRIOR_OFFLINE")
    with caplog.at_level(logging.WARNING):
        assert not availability.ensure_available(fantom5.SOURCE)
        assert not availability.ensure_available(mirmine.SOURCE)
    assert len(attempts) == 1
    assert "could not be downloaded" in caplog.text
    assert "no connection" in caplog.text
    assert "manual instructions" not in caplog.text
    monkeypatch.setattr(availability, "RETRY_DELAY_SECONDS", 0)
    assert not availability.ensure_available(mirmine.SOURCE)
    assert len(attempts) == 2
