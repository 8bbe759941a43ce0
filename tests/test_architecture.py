"""The rules of docs/architecture.md that no linter checks."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import mirprior

PACKAGE = Path(mirprior.__file__).parent
TREES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in PACKAGE.rglob("*.py")
}
VERBS = set(Path(__file__).with_name("verbs.txt").read_text().split())


def find_nodes(tree, *node_types):
    return [node for node in ast.walk(tree) if isinstance(node, node_types)]


def list_imports(tree):
    """Return the package's modules that `tree` imports anywhere, lazily or not."""
    names = [alias.name for node in find_nodes(tree, ast.Import) for alias in node.names]
    for node in find_nodes(tree, ast.ImportFrom):
        submodules = [f"{node.module}.{alias.name}" for alias in node.names]
        names += [name if name in TREES else node.module for name in submodules]
    return TREES.keys() & names


@pytest.mark.parametrize("prefix", ["", "lazy ", "if TYPE_CHECKING: ", "def run(): "])
def test_every_form_of_import_is_counted(prefix):
    assert list_imports(ast.parse(f"{prefix}from mirprior.base import notes")) == {"mirprior.base.notes"}


def test_no_import_cycle():
    graph = {name: list_imports(tree) for name, tree in TREES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES) > 100


def test_no_import_inside_a_function():
    functions = [(name, node) for name, tree in TREES.items() for node in find_nodes(tree, ast.FunctionDef)]
    assert [(name, node.name) for name, node in functions if find_nodes(node, ast.Import, ast.ImportFrom)] == []


def test_nine_in_ten_functions_start_with_a_verb():
    names = [
        node.name
        for tree in TREES.values()
        for node in find_nodes(tree, ast.FunctionDef, ast.AsyncFunctionDef)
        if not node.name.startswith("__") and not any("property" in ast.unparse(item) for item in node.decorator_list)
    ]
    without_verb = [name for name in names if name.lstrip("_").partition("_")[0] not in VERBS]
    assert len(without_verb) <= len(names) / 10, without_verb


def test_no_message_of_the_library_spells_a_flag():
    """A message interpolates an `Option`. A whole command, in backticks, is literal in every interface."""
    flags = []
    for name, tree in TREES.items():
        if name.split(".")[1:2] not in (["cli"], ["web"]):
            docstrings = {node.value for node in find_nodes(tree, ast.Expr)}
            texts = [str(node.value) for node in find_nodes(tree, ast.Constant) if node not in docstrings]
            flags += [(name, text) for text in texts if re.search(r"\w --[a-z]", re.sub(r"`[^`]*`?", "", text))]
    assert flags == []
