"""One registry entry gives a query its method, command, endpoint and result type."""

import copy
import inspect
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient

import mirprior
from mirprior.base.errors import ParameterError
from mirprior.queries.parameters import Query, define_parameter
from mirprior.queries.registry import QUERIES, infer_result_type
from mirprior.web.app import create_app
from mirprior.web.service import Service

ARCHITECTURE = Path(__file__).parents[2] / "docs/architecture.md"
TABLE = pd.DataFrame({"miRNA": ["miR-21", "miR-155", "miR-126", "miR-1"], "logFC": [2, 3, -2, 0.1]})
ARGUMENTS = {
    "shortlist": (TABLE, "lung cancer"),
    "rank": ("lung cancer",),
    "profile": ("miR-21",),
    "explain": ("miR-10b", "lung cancer"),
    "triage": (TABLE, "lung cancer"),
    "enrich": (["miR-21", "miR-155"],),
}
NEW_QUERY_CHECKS = """
import json, sys
from click.testing import CliRunner
from mirprior.cli.app import app
assert "papers" in CliRunner().invoke(app, ["--help"]).output and "numpy" not in sys.modules

import mirprior
from fastapi.testclient import TestClient
from mirprior.queries.registry import infer_result_type
from mirprior.web.app import create_app
from mirprior.web.service import Service
table = mirprior.fit("example", "popularity").papers("lung cancer", 3)
assert table.attrs["result_type"] == infer_result_type(table.columns) == "papers"
command = CliRunner().invoke(app, ["papers", "lung", "cancer", "--top", "3", "--data", "example", "--format", "json"])
with TestClient(create_app(Service(mirprior.load("example"), model="popularity")), "http://localhost") as client:
    response = client.get("/api/papers", params={"disease": "lung cancer", "top": 3})
    assert client.get("/api/papers", params={"disease": "lung cancer", "top": 0}).status_code == 422
print(json.dumps([table.to_dict("records"), json.loads(command.stdout), response.json()]))
"""

type Direction = Literal["up", "down"]


@pytest.fixture(scope="module")
def prediction(findings):
    return mirprior.fit(findings, "popularity")


def test_query_added_as_documented_has_a_method_a_command_and_an_endpoint(tmp_path):
    section = ARCHITECTURE.read_text().partition("## Add a query")[2]
    module, registry_lines = re.findall(r"```py\n(.*?)```", section, re.DOTALL)[:2]
    import_line, entry = registry_lines.splitlines()[0], registry_lines.splitlines()[-1]
    package = shutil.copytree(Path(mirprior.__file__).parent, tmp_path / "mirprior")
    (package / "queries/papers.py").write_text(module)
    registry = package / "queries/registry.py"
    registry.write_text(registry.read_text().replace("QUERIES = [", f"{import_line}\nQUERIES = [\n{entry},"))

    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", NEW_QUERY_CHECKS], capture_output=True, text=True, env=environment)
    assert process.returncode == 0, process.stderr
    from_method, from_command, from_endpoint = json.loads(process.stdout)
    assert from_method == from_command == from_endpoint
    assert len(from_method) == 3 and from_method[0]["paper_count"] >= from_method[2]["paper_count"] > 0


@pytest.mark.parametrize("name", [spec.name for spec in QUERIES])
def test_result_has_its_type_and_serialisable_metadata(prediction, name):
    result = getattr(prediction, name)(*ARGUMENTS[name])
    assert result.attrs["result_type"] == infer_result_type(result.columns) == name
    notes = result.attrs["notes"]
    assert type(notes) is list and json.loads(json.dumps(result.attrs))["notes"] == notes != []
    assert all(re.fullmatch(r"[a-z]+\.[a-z_\d]+", note.code) for note in notes)
    assert json.loads(json.dumps([note.fields for note in notes], allow_nan=False)) == [note.fields for note in notes]
    assert all(f"`{note.code}`" in ARCHITECTURE.with_name("api.md").read_text() for note in notes)
    is_info = [note.severity == "info" for note in notes]
    assert is_info == sorted(is_info)
    for copied in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result), result.head(1)):
        assert [(note.code, note) for note in copied.attrs["notes"]] == [(note.code, note) for note in notes]


def test_method_has_the_signature_of_its_parameters_and_switches(prediction):
    parameters = inspect.signature(prediction.rank).parameters
    assert list(parameters)[:2] == ["disease", "top"] and parameters["top"].default == 20
    assert parameters["include_known"].kind is inspect.Parameter.KEYWORD_ONLY
    assert prediction.rank("lung cancer", include_known=True).equals(prediction.rank("lung cancer", show="all"))
    with pytest.raises(TypeError, match="colour"):
        prediction.rank("lung cancer", colour="red")
    with pytest.raises(ParameterError, match="only one of `include_known` and `only_known`"):
        prediction.rank("lung cancer", include_known=True, only_known=True)
    with pytest.raises(ParameterError, match="`disease` is required"):
        prediction.shortlist("lung cancer")


def test_prediction_uses_the_default_model_unless_one_is_named(findings):
    assert mirprior.Prediction(findings).model_name == "default"


def test_type_alias_of_choices_is_validated():
    class AliasQuery(Query):
        direction: Direction | None = define_parameter("A direction.", "up")

    assert AliasQuery.get_parameters()[0].choices == ("up", "down")
    with pytest.raises(ParameterError, match="Choose from: up, down"):
        AliasQuery(direction="sideways")


@pytest.mark.parametrize(
    ("keywords", "name"),
    [({"reverse": "no"}, "reverse"), ({"top": 2.5}, "top"), ({"top": "3"}, "top"), ({"contains": ["a"]}, "contains"),
     ({"show": "known", "include_known": True}, "show"), ({"type": "blood"}, "type")],
)  # fmt: skip
def test_invalid_keyword_raises_an_error_that_names_it(prediction, keywords, name):
    with pytest.raises(ParameterError) as raised:
        prediction.rank("lung cancer", **keywords)
    assert name in raised.value.note.parameters


def test_none_selects_the_default_unless_the_parameter_is_nullable(prediction):
    default = prediction.rank("lung cancer", 2)
    assert prediction.rank("lung cancer", np.int64(2), sort=None, show=None, reverse=np.False_).equals(default)
    assert len(prediction.rank("lung cancer", None)) > 2


@pytest.mark.parametrize(
    ("name", "annotation", "default"), [("seed", str, ""), ("arms", tuple, ()), ("up", bool, True)]
)
def test_unsupported_declaration_fails_when_the_query_is_defined(name, annotation, default):
    with pytest.raises(TypeError, match=name):
        type("NewQuery", (Query,), {"__annotations__": {name: annotation}, name: define_parameter("Help.", default)})


def test_linear_scale_is_refused_for_logarithms(prediction):
    with pytest.raises(ParameterError, match="between -1 and 0"):
        prediction.triage(TABLE.assign(logFC=[-2.5, -0.2, 2, 0.1]), "lung cancer", change_scale="linear")


def test_each_interface_renders_its_name_for_a_parameter(prediction, findings, run, tmp_path):
    TABLE.to_csv(path := tmp_path / "--sheet.csv", index=False)
    with pytest.raises(mirprior.InputError, match="with `p_column`") as raised:
        prediction.triage(path, "lung cancer", significant=True)
    assert (raised.value.code, raised.value.note.parameters) == ("parameter", {"p_column"})
    arguments = ["triage", path, "--disease", "lung cancer", "--significant", "--data", "example"]
    assert "with --p-column." in run(*arguments, expect=2).stderr

    with TestClient(create_app(Service(findings, model="popularity")), "http://localhost") as client:
        form = {
            "data": {"disease": "lung cancer", "significant": "true"},
            "files": {"file": (path.name, path.read_bytes())},
        }
        assert "with “P-value column”." in client.post("/triage/result", **form).text
        error = client.post("/api/triage", **form).json()
        assert error["code"] == "parameter" and "with `p_column`" in error["detail"]
        form["data"] = {"disease": "lung cancer", "p_column": "absent"}
        assert "--sheet.csv has no column" in client.post("/triage/result", **form).text


def test_every_query_has_an_endpoint_that_returns_the_methods_rows(prediction, findings):
    with TestClient(create_app(Service(findings, model="popularity")), "http://localhost") as client:
        response = client.get("/api/enrich", params={"names": "miR-21,miR-155"})
        assert response.headers["cache-control"] == "no-store"
        assert response.json() == client.post("/api/enrich", data={"names": "miR-21\nmiR-155"}).json()
        assert [row["disease"] for row in response.json()] == list(prediction.enrich(["miR-21", "miR-155"])["disease"])
        for name in ("contains", "name_has"):
            rows = client.get("/api/triage", params={"names": "miR-21,miR-155", "disease": "lung cancer", name: "155"})
            assert [row["resolved_mirna"] for row in rows.json()] == ["hsa-mir-155"]
        rows = client.get("/api/disease", params={"name": "lung cancer", "only_known": "true"}).json()
        assert rows and all(row["known"] for row in rows)
        form = {"disease": "lung cancer", "names": "miR-21", "min_fold_change": 0.5}
        assert "“Minimum fold change”: " in client.post("/shortlist/result", data=form).text
        paths = client.get("/openapi.json").json()["paths"]
    assert {f"/api/{spec.endpoint or spec.name}" for spec in QUERIES} <= paths.keys()
