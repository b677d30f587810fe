"""Graphs and results as Jupyter shows them."""

import base64
import io
import re
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import kernelwire as kw
from tests.building import formula, graph, node, output


@pytest.fixture
def shell(monkeypatch):
    shell = SimpleNamespace(execution_count=1)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    return shell


def texts(shown):
    """It must parse, with no element but ours."""
    tree = ElementTree.fromstring(re.sub(r"(<img [^>]*)>", r"\1/>", shown._repr_html_()))
    assert not [element for element in tree.iter() if element.tag.endswith("script")]
    return list(tree.itertext())


def pictures(result):
    found = re.findall(r"base64,([^\"]*)", result._repr_html_())
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(text)))) for text in found]


def test_a_diagram_has_settings_and_after_a_run_launches(shell):
    soft = node("gaussian", {"x": "more"}, {"local": [16, 8]})
    both = graph(x=node("input"), more=formula("x + 1", x="x"), soft=soft, out=output("soft"))
    assert {"x + 1", "auto dispatch", "local 16×8"} <= {*texts(both)}
    both.run({"x": np.ones((64, 64), np.float32)})
    assert "64×64 float32" in texts(both)
    assert any(re.match(r"[\d×]+ groups of 16×8", text) for text in texts(both))
    both.set({"soft.sigma": 3})
    assert "64×64 float32" not in texts(both)


def test_a_graph_that_is_empty_or_wrong_still_shows():
    assert texts(kw.Graph()) == []
    wrong = graph(a=node("what", {"x": "b"}), b=formula("x + y", x="a", y="gone"))
    assert {"a", "b", "what"} <= {*texts(wrong)}


def test_users_text_stays_text():
    name = '<script>"&$x$'
    table = np.array([(1, 2.5)], [(name, "i4"), ("b", "f4")])
    ends = {name: output("x"), "rows": output("t")}
    both = graph(x=node("input"), t=node("input"), **ends)
    assert name in texts(both)
    assert texts(both.run({"x": np.ones((5, 5)), "t": table})).count(name) == 3


@pytest.mark.parametrize("download", [True, False])
def test_a_result_shows_its_pictures_and_numbers(download):
    ramp = np.linspace(0, 1, 48, dtype=np.float32).reshape(4, 4, 3)
    wide = np.where(ramp[..., 0] > 0.9, np.nan, ramp[..., 0] * 900)
    arrays = {
        "a": ramp,
        "b": wide,
        "c": np.int32(7),
        "d": np.zeros((0, 4)),
        "e": np.ones((3, 5, 6)),
    }
    nodes = {name: node("input") for name in arrays} | {n.upper(): output(n) for n in arrays}
    result = graph(**nodes).run(arrays, download=download)
    colour, stretched, middle = pictures(result)
    assert_array_equal(colour, np.round(ramp.astype(float) * 255))
    assert (stretched.max(), stretched[-1, -1], middle.shape) == (255, 0, (5, 6))
    assert {"7", "4×4×3 float32", "E, slice 1"} <= {*texts(result)}
    assert any("1 not finite" in text for text in texts(result))


def test_a_cell_that_runs_again_replaces_its_nodes(shell):
    built = graph(x=node("input"))
    for shell.execution_count in 1, 2:
        built.add("math", {"a": "x", "b": shell.execution_count}, id="more")
        built.add("output", {"x": "more"}, id="out")
    assert built.run({"x": 1})["out"] == 3
    for id in "more", "x":
        with pytest.raises(kw.GraphError, match="already"):
            built.add("input", id=id)
