"""Tests run offline, with an empty data folder and their own cache, unless they ask for `real`."""

import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import mirprior

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("MIRPRIOR_DATA") or ROOT.parent / "shared" / "data").resolve()
DISEASES = [
    "Lung Neoplasms", "Carcinoma, Non-Small-Cell Lung", "Breast Neoplasms", "Stomach Neoplasms", "Glioma",
    "Melanoma", "Heart Failure", "Myocardial Infarction", "Hypertension", "Atherosclerosis", "Stroke",
    "Cardiomyopathies",
]  # fmt: skip

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MIRPRIOR_OFFLINE", "1")
        patch.setenv("MIRPRIOR_DATA", str(tmp_path_factory.mktemp("data")))
        # Workers share a cache, so that the real data is read and fitted once in a run.
        base = tmp_path_factory.getbasetemp()
        patch.setenv("MIRPRIOR_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        patch.setenv("MIRPRIOR_PUBMED_URL", "http://127.0.0.1:1/")  # For a test that unsets MIRPRIOR_OFFLINE.
        patch.delenv("MIRPRIOR_MESH", raising=False)
        yield


@pytest.fixture
def real(monkeypatch):
    if not (REAL_DATA / "hmdd-3.2").is_dir() or not (REAL_DATA / "mesh").is_dir():
        pytest.skip("needs the real data: set MIRPRIOR_DATA to a folder that has all of it")
    monkeypatch.setenv("MIRPRIOR_DATA", str(REAL_DATA))
    return REAL_DATA


@pytest.fixture(scope="session")
def made_up():
    """Associations with a planted pattern: odd miRNAs go with cancers, and even ones with heart diseases."""

    def make(rows=500, mirnas=60, seed=0):
        random = np.random.default_rng(seed)
        numbers = (mirnas * random.random(rows) ** 1.7).astype(int) + 1
        is_cancer = (numbers % 2 == 1) ^ (random.random(rows) < 0.05)
        types = np.array(["circulation", "tissue_expression_up", "target gene", "other"])
        return pd.DataFrame(
            {
                "mirna": [f"hsa-mir-{100 + number}" for number in numbers],
                "disease": np.array(DISEASES)[random.integers(6, size=rows) + 6 * ~is_cancer],
                "type": types[np.where(random.random(rows) < 0.7, numbers % 3, random.integers(4, size=rows))],
                "pmid": 20_000_000 + random.permutation(rows),
                "causality": np.where(numbers % 3 == 2, "yes", "no"),
            }
        )

    return make


@pytest.fixture(scope="session")
def small(made_up):
    """Undated."""
    return mirprior.load(made_up(rows=280))


@pytest.fixture(scope="session")
def dated(made_up):
    return mirprior.load(made_up(rows=900, mirnas=150))


@pytest.fixture(scope="session")
def shuffled():
    """The same data set, with both axes and its rows in a random order."""

    def shuffle(data):
        random = np.random.default_rng(0)
        rows, columns = (random.permutation(size) for size in data.shape)
        records = data.all_records.take(random.permutation(len(data.all_records)))
        return replace(
            data,
            mirna_records=tuple(data.mirna_records[row] for row in rows),
            disease_records=tuple(data.disease_records[column] for column in columns),
            all_records=replace(
                records, mirna=rows.argsort()[records.mirna], disease=columns.argsort()[records.disease]
            ),
        )

    return shuffle


@pytest.fixture(scope="session")
def findings():
    """A few rows with every kind of evidence: direct, indirect, conflicting and hostile."""
    text = """mirna,disease,type,pmid,description,causality
hsa-mir-21,Lung Neoplasms,tissue_expression_up,101,Raised in tumours.,no
hsa-mir-21,Lung Neoplasms,target gene,102,=1+1 <b>x</b>,yes
hsa-mir-16-1,Lung Neoplasms,tissue_expression_down,103,Lost.,no
hsa-mir-16-2,Lung Neoplasms,tissue_expression_down,103,Lost.,no
hsa-mir-155,Lung Neoplasms,circulation_biomarker_diagnosis_up,104,Higher in serum.,no
hsa-mir-155,Lung Neoplasms,circulation_biomarker_diagnosis_down,105,Lower in serum.,no
hsa-mir-126,NSCLC,tissue_expression_down,106,Lower in tumours.,no
hsa-mir-21,NSCLC,target gene,107,Targets PTEN.,yes
hsa-mir-21,Breast Neoplasms,circulation_biomarker_diagnosis_up,108,Higher in plasma.,no
hsa-mir-10b,Breast Neoplasms,target gene,109,Drives spread.,yes
hsa-let-7,Breast Neoplasms,other,110,The family.,no
hsa-mir-1,Heart Failure,tissue_expression_down,111,Lower in muscle.,no
hsa-mir-133a,Heart Failure,genetics_GWAS,112,A variant.,no
"""
    return mirprior.load(pd.read_csv(io.StringIO(text)))


@pytest.fixture(scope="session")
def run():
    """Runs the command line as a user does."""

    def command(*words, expect=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "mirprior", *map(str, words)], capture_output=True, text=True, **options
        )
        assert done.returncode == expect, done.stderr
        assert "Traceback" not in done.stderr
        assert "Warning" not in done.stderr
        return json.loads(done.stdout) if "json" in words else done

    return command
