import numpy as np
import pytest

import kernelwire as kw
from tests.nodes.agreement import DTYPES, ROW, SETTINGS, SIZES, agrees, assert_same, run, sample


def there_and_back(table, dispatch=None):
    columns = {name: table[name] for name in table.dtype.names}
    made = agrees("record", columns, {"fields": list(columns)}, dispatch)["out"]
    assert_same(made, table)
    for name in columns:
        agrees("field", {"x": table}, {"name": name}, dispatch)


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    there_and_back(sample(size, ROW))


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    there_and_back(sample(70, ROW), dispatch)


def test_every_type():
    there_and_back(sample(5, [(name, name) for name in DTYPES]))


def test_fields_are_alphabetical_after_those_named():
    table = run("record", {"c": [1, 2], "a": 0.5, "b": [3, 4]}, {"fields": ["c"]})["out"]
    assert table.dtype.names == ("c", "a", "b")
    assert table.tolist() == [(1, 0.5, 3), (2, 0.5, 4)]


def test_single_numbers_make_one_row():
    assert run("record", {"a": 1, "b": True})["out"].tolist() == [(1, True)]


@pytest.mark.parametrize("fuse", [True, False])
def test_computed_fields_keep_their_bits(fuse):
    graph = kw.Graph()
    twice = graph.add("math", {"a": graph.add("input", id="x"), "b": 2}, {"op": "multiply"})
    table = graph.add("record", {"twice": twice, "one": 1})
    back = graph.add("math", {"a": graph.add("field", {"x": table}, {"name": "twice"}), "b": 1})
    graph.add("output", {"x": back}, id="out")
    x = sample(5000)
    assert_same(graph.run({"x": x}, fuse=fuse)["out"], x * 2 + 1)


@pytest.mark.parametrize(
    ("kind", "inputs", "params", "cause"),
    [
        ("record", {}, {}, "needs a field"),
        ("record", {"a": [1], "b": [1, 2]}, {}, "a has 1, b has 2"),
        ("record", {"area": [1]}, {"fields": ["aera"]}, "'area'"),
        ("field", {"x": sample(2, ROW)}, {"name": "Mass"}, "'mass'"),
        ("field", {"x": np.ones(2)}, {"name": "a"}, "table"),
    ],
)
def test_refusals(kind, inputs, params, cause):
    with pytest.raises(kw.KernelwireError, match=cause):
        run(kind, inputs, params)
