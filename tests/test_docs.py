"""The examples in the docs run, and the command reference is the code's."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import mirprior

DOCS = runpy.run_path(str(Path(__file__).parent.parent / "scripts/update_docs.py"))
WITH_EXAMPLES = [page for page in DOCS["PAGES"] if re.search("```(console|python)", page.read_text())]


NUMBER = re.compile(r"(?<![\w.-])(<0\.01|-?\d+\.\d+(?:e-\d+)?|\d+%)(?![\w-]|\.\d)")
RANKED_ROW = re.compile(r" *(\d+) +hsa-\S+ +(?:-?\d+\.\d+ +)?(0\.\d\d)")
TOLERANCE = 0.03
"""A trained model's figures differ by less between processors. Words and counts must be the same."""


def parse_number(number):
    return float(number.removesuffix("%")) / 100 if number.endswith("%") else float(number.lstrip("<"))


def is_equivalent(expected, actual):
    """Two candidates whose probabilities are within the tolerance may also swap ranks."""
    rows = RANKED_ROW.match(expected), RANKED_ROW.match(actual)
    if all(rows) and expected.split()[1] != actual.split()[1]:
        return rows[0][1] == rows[1][1] and abs(float(rows[0][2]) - float(rows[1][2])) <= TOLERANCE
    if expected.startswith(prefix := "Search PubMed for"):  # It has the names of the first candidate.
        return actual.startswith(prefix)
    numbers = [list(map(parse_number, NUMBER.findall(line))) for line in (expected, actual)]
    has_same_words = NUMBER.sub("#", expected).split() == NUMBER.sub("#", actual).split()
    return has_same_words and numbers[1] == pytest.approx(numbers[0], abs=TOLERANCE + 1e-9, rel=2 * TOLERANCE)


def test_the_comparison_detects_any_real_change():
    row = "   1  hsa-mir-21  -0.50  0.38  target  no  12 papers, 25% of them"
    assert is_equivalent(row, row.replace("0.38", "0.39").replace("25%", "26%"))
    for old, new in (("0.38", "0.48"), ("target", "tissue"), ("12", "13"), ("25%", "35%"), ("them", "them all")):
        assert not is_equivalent(row, row.replace(old, new))
    assert not is_equivalent(row, row.replace("mir-21", "mir-22").replace("0.38", "0.30"))


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(real, page, tmp_path, monkeypatch):
    monkeypatch.chdir(DOCS["prepare_workspace"](tmp_path))
    for command, expected in DOCS["CONSOLE"].findall(page.read_text()):
        actual = DOCS["run_shell"](command, tmp_path)
        assert len(actual.splitlines()) == len(expected.splitlines()), f"{command}\n{actual}"
        for lines in zip(expected.splitlines(), actual.splitlines(), strict=True):
            assert is_equivalent(*lines), f"{command}\n{actual}"
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), {"__name__": "docs"})


def test_the_command_reference_has_every_option():
    def find_options(text):
        return re.findall(r"(?m)^## .*|^  (?:-\w, )?--[\w-]+", text)

    assert find_options((DOCS["ROOT"] / "docs/commands.md").read_text()) == find_options(
        DOCS["build_command_reference"]()
    )


@pytest.mark.parametrize("page", DOCS["PAGES"], ids=lambda page: page.name)
def test_link_targets_exist(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_api_reference_is_current():
    assert (DOCS["ROOT"] / "docs/api.md").read_text() == DOCS["build_api_reference"]()


@pytest.mark.parametrize("name", [name for name in mirprior.__all__ if inspect.isfunction(getattr(mirprior, name))])
def test_a_public_function_documents_each_parameter_and_its_result(name):
    function = getattr(mirprior, name)
    _, *sections = DOCS["SECTION"].split(inspect.getdoc(function))
    sections = dict(zip(sections[::2], sections[1::2], strict=True))
    documented = re.findall(
        r"\w+", " ".join(entry.partition(":")[0] for entry, _ in DOCS["ENTRY"].findall(sections["Parameters"]))
    )
    signature = inspect.signature(function)
    assert sorted(documented) == sorted(signature.parameters)
    assert ("Returns" in sections) == (signature.return_annotation is not None)
