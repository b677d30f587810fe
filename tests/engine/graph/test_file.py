import json
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.graph import affected, loads
from tests.building import data, formula, graph, node, output

NODES = {
    "x": node("constant", value=[1.5, "nan"]),
    "größe": formula("x * k", {"mode": "cover", "local": [8]}, x="x", k=float("inf")),
    "out": output("größe"),
}


def test_saving_is_deterministic_and_loses_nothing(tmp_path):
    graph(**NODES).save(tmp_path / "a.json")
    graph(**dict(reversed(NODES.items()))).save(tmp_path / "b.json")
    kw.load(tmp_path / "b.json").save(tmp_path / "c.json")
    texts = {(tmp_path / f"{name}.json").read_text("utf-8") for name in "abc"}
    assert len(texts) == 1
    json.loads(texts.pop(), parse_constant=pytest.fail)
    np.testing.assert_array_equal(kw.load(tmp_path / "c.json").run()["out"], [np.inf, np.nan])


def test_an_unknown_node_is_saved_back_whole(tmp_path):
    strange = {"type": "pack.thing", "inputs": {"x": [1]}, "params": {"deep": {"a": [None]}}}
    graph(it=strange).save(tmp_path / "a.json")
    assert kw.load(tmp_path / "a.json").to_dict()["nodes"]["it"] == strange


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "a.json"
    path.write_text("old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(kw.FileError, match="No space left"):
        graph(**NODES).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_graph_saved_elsewhere_still_finds_its_files(tmp_path):
    np.save(tmp_path / "x.npy", [4, 2])
    nodes = data(x=node("input", path="x.npy"), out=output("x", path="y.npy"))
    kw.Graph.from_dict(nodes, tmp_path).save(tmp_path / "below" / "a.json")
    moved = kw.load(tmp_path / "below" / "a.json")
    assert moved.run(write=False)["out"].tolist() == [4, 2]
    assert moved.to_dict()["nodes"]["out"]["params"]["path"] == "y.npy"


def test_include_folders_follow_a_move(tmp_path):
    (tmp_path / "lib").mkdir()
    it = kw.Graph.from_dict(data(k=node("kernel", source="", include_dirs=["lib"])), tmp_path)
    it.save(tmp_path / "below" / "a.json")
    params = kw.load(tmp_path / "below" / "a.json").to_dict()["nodes"]["k"]["params"]
    assert params["include_dirs"] == ["../lib"]


def test_validate_sees_an_output_that_leaves_its_folder():
    with pytest.raises(kw.FileError, match="outside the output folder"):
        graph(out=output([1], path="../x.npy")).validate()


@pytest.mark.parametrize("name", [r"data\\new.npy", r"data\new.npy", r"data\/new.npy"])
def test_a_file_typed_on_windows(tmp_path, name):
    (tmp_path / "data").mkdir()
    np.save(tmp_path / "data" / "new.npy", [7])
    text = json.dumps(data(x=node("input", path="NAME"), out=output("x")), indent=1)
    (tmp_path / "a.json").write_text(text.replace("NAME", name), "utf-8-sig", newline="\r\n")
    assert kw.load(tmp_path / "a.json").run()["out"].tolist() == [7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"kernelwire": 1,\n"nodes": {,}}', "a.json: line 2, column 11"),
        ("", "the file is empty"),
        ('{"kernelwire": 1,\n}', "comma"),
        ("// mine\n{}", "line 1, column 1: JSON has no comments"),
        ("[]", "not a graph"),
        ('{"kernelwire": 2, "new": 1}', "format 2, and this Kernelwire reads up to 1"),
        ('{"kernelwire": 1}', "'nodes' is missing"),
        ('{"kernelwire": 1, "nodes": {"a": {"type": "step"}, "a": {}}}', "'a' is written twice"),
        ('{"kernelwire": 1, "nodes": {"a": {"type": "step", "param": {}}}}', "a: .* mean 'params'"),
        ('{"kernelwire": 1, "nodes": {"a.b": {"type": "step"}}}', "no dots"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_damaged_files(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(kw.GraphError, match=message):
        kw.load(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("it", "message"),
    [
        (node("gausian"), "no node type 'gausian'. Did you mean 'gaussian'"),
        (node("far.away"), "Install the pack 'far'"),
        (node("gaussian", {"x": "x"}, sigam=1), "no parameter 'sigam'. Did you mean 'sigma'"),
        (node("gaussian", {"xx": "x"}), "no input 'xx'. Did you mean 'x'"),
        (node("gaussian"), "input 'x' needs a wire"),
        (node("gaussian", {"x": "xs"}), "no node 'xs'. Did you mean 'x'"),
        (node("gaussian", {"x": "x.ot"}), "no output 'ot'. Did you mean 'out'"),
        (node("gaussian", {"x": "x"}, sigma="wide"), "sigma cannot be 'wide'"),
        (node("gaussian", {"x": "x"}, mode="warp"), "Did you mean 'wrap'"),
        (node("gaussian", {"x": "x"}, mode={"from": "x"}), "mode cannot be wired"),
        (node("gaussian", {"x": [[1], [1, 2]]}), "input x: a list must have rows of one length"),
        (node("gaussian", {"x": "x"}, {"mode": "covr"}), "Did you mean 'cover'"),
        (node("gaussian", {"x": "x"}, {"local": [0]}), "dispatch local"),
        (node("gaussian", {"x": "x"}, {"mode": "manual"}), "they need it"),
        (node("gaussian", {"x": "it"}), "cycle: it → it"),
        (formula("x +", x="x"), "cannot read the expression"),
        (formula("__import__('os').system('ls')"), "has no meaning"),
        (output("x", feeds="y"), "no input 'y' to feed"),
    ],
)
def test_invalid_nodes_are_named(it, message):
    with pytest.raises(kw.GraphError, match=f"^it: .*{message}"):
        graph(x=node("input", default=[1.0]), it=it).validate()


def test_a_cycle_is_shown_in_the_direction_of_its_wires():
    ring = graph(a=formula("x", x="c"), b=formula("x", x="a"), c=formula("x", x="b"))
    with pytest.raises(kw.GraphError, match="a → b → c → a"):
        ring.run()


def test_what_a_change_affects():
    assert affected(graph(**NODES, other=node("step")).document, ["größe"]) == {"größe", "out"}


def test_building_in_code():
    built = kw.Graph()
    first = built.add("math", {"a": np.arange(3), "b": 1})
    second = built.add("math", {"a": first, "b": first}, {"op": "multiply"})
    built.add("output", {"x": second}, id="y")
    assert (first, second, built.outputs) == ("math", "math_2", ["y"])
    assert kw.Graph.from_dict(built.to_dict()).run()["y"].tolist() == [1, 4, 9]
    with pytest.raises(kw.GraphError, match="'y' already"):
        built.add("step", id="y")


WORDS = ["x", "a", "x.out", "from", "value", "dtype", "graph", "nodes", "type", "mode", "local",
         "groups", "expression", "shape", "source", "path", "feeds", "default", "nan"]  # fmt: skip
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(WORDS)
    | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3)
    ),
    max_leaves=6,
)
VALUES = st.dictionaries(st.sampled_from(WORDS), JSON, max_size=2)
TYPES = st.sampled_from(["input", "output", "constant", "fill", "expression", "repeat", "kernel"])
NODE = st.fixed_dictionaries(
    {"type": TYPES}, optional={"inputs": VALUES, "params": VALUES, "dispatch": VALUES}
)


@settings(max_examples=600)
@given(JSON | st.builds(lambda x, a: data(x=x, a=a), NODE, NODE | JSON))
def test_any_json_gives_a_graph_or_our_error(value):
    try:
        document = loads(json.dumps(value))
    except kw.KernelwireError as error:
        assert str(error)
    else:
        assert all(problem.node for problem in kw.Graph(document).problems())


@settings(max_examples=600)
@given(
    st.lists(
        st.sampled_from([*"ab()[],-+*/%<.:'\\\n\0 ", "1", "1e999", "sin", " if ", " else ", "not "])
    )
)
def test_any_expression_gives_a_value_or_our_error(pieces):
    problems = graph(it=formula("".join(pieces))).problems()
    assert all(problem.node == "it" for problem in problems)
