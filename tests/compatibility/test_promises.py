"""What users have written keeps working. Nothing in version1/ or surface.txt is ever taken out.

The graphs of version1/ hold their results as `expect` nodes, and the plugin runs each as a test.
"""

import ast
import json
from pathlib import Path

import pytest

import kernelwire as kw
import kernelwire.kernel
import kernelwire.nodes
from kernelwire.kernel.node import node_types
from tests.compatibility.surface import MODULES, frozen, surface

GRAPHS = sorted((Path(__file__).parent / "version1").glob("*.json"))


def test_the_public_surface_only_grows_and_only_on_purpose():
    now = surface()
    assert sorted(frozen() - now) == []
    assert sorted(now - frozen()) == [], "run python -m tests.compatibility.surface"


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_completion_offers_just_the_public_names(module):
    assert [name for name in dir(module) if name[0] != "_"] == sorted(module.__all__)


def test_built_in_nodes_import_only_what_a_pack_may():
    imported = {
        f"{statement.module}.{alias.name}"
        for path in Path(kernelwire.nodes.__file__).parent.rglob("*.py")
        for statement in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(statement, ast.ImportFrom) and not statement.level
        for alias in statement.names
        if statement.module.startswith("kernelwire") and statement.module != "kernelwire.errors"
    }
    assert imported
    assert sorted(imported - {f"kernelwire.kernel.{n}" for n in kernelwire.kernel.__all__}) == []


def test_the_frozen_graphs_use_every_node_type():
    used = {it.type for path in GRAPHS for it in kw.load(path).document.nodes.values()}
    assert used == {name for name in node_types() if "." not in name}


@pytest.mark.parametrize("path", GRAPHS, ids=lambda path: path.name)
def test_a_frozen_graph_opens_whole(path):
    assert kw.load(path).to_dict() == json.loads(path.read_text("utf-8"))
