"""What a Python programmer does without thinking works, or gets a plain answer."""

import copy
import pickle

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.dask import map_graph
from kernelwire.testing import check_node
from tests.engine.intake.graphs import through

X = np.ones((4, 5), np.float32)
SOURCE = "buffer X { float x[]; }; void main() { x[0] = x[0]; }"


@pytest.mark.parametrize("convert", [bool, int, float, complex])
@pytest.mark.parametrize("value", [np.float32(0), np.float32(2.5), np.bool_(0), np.int32(-3)])
def test_a_scalar_buffer_converts_as_an_array(convert, value):
    converted = convert(kw.upload(value))
    assert converted == convert(np.array(value)) and type(converted) is convert


def test_a_larger_buffer_is_no_number():
    assert not kw.upload([[0]])
    assert len(kw.upload(X)) == 4 and f"{kw.upload(2.5):.2f}" == "2.50"
    for convert, error in [(bool, ValueError), (float, TypeError), (int, TypeError)]:
        with pytest.raises(error, match="4×5 float32 is") as caught:
            convert(kw.upload(X))
        assert isinstance(caught.value, kw.KernelwireError)


def test_a_node_may_ask_whether_it_has_a_buffer():
    @kw.node("habits.either")
    def either(x: kw.Buffer, other: kw.Buffer | None = None) -> kw.Buffer:
        """The other, if there is one."""
        return other or x

    assert kw.run_node(either, {"x": X, "other": np.zeros(2)})["out"].tolist() == [0, 0]


@pytest.mark.parametrize("download", [True, False])
@pytest.mark.parametrize("clone", [lambda it: pickle.loads(pickle.dumps(it)), copy.deepcopy])
def test_a_result_pickles_with_its_report(download, clone):
    result = kw.run_node("gaussian", {"x": X}, download=download, profile=True)
    again = clone(result)
    np.testing.assert_array_equal(again["out"], result["out"])
    assert again.to_dict() == result.to_dict() and again.forms == result.forms
    assert again.launches[0].glsl() == result.launches[0].glsl()


def test_an_unpickled_buffer_is_the_same_picture():
    white = pickle.loads(pickle.dumps(kw.upload(np.full((2, 2, 5), 255, "u1"), channels=True)))
    result = through("image").run({"x": white})
    assert (result["out"] == 1).all() and result.forms["out"].channels and not result.warnings


@pytest.mark.parametrize("kind", ["subgraph", "repeat"])
def test_a_bare_wire_from_several_outputs_says_which_it_took(kind):
    body = through()
    body.add("output", {"x": body.add("math", {"a": "x"}, {"op": "negate"})}, id="debug")
    graph = through("input", (kind, {"graph": body.to_dict()}))
    result = graph.run({"x": [1, 2]})
    assert result["out"].tolist() == [-1, -2]
    (warning,) = result.warnings
    assert warning.startswith(f"out: the wire '{kind}' takes 'debug'")
    assert not graph.run({"x": [1, 2]}, {"out.x": f"{kind}.debug"}).warnings
    assert not through("input", (kind, {"graph": through().to_dict()})).run({"x": 1}).warnings


def test_one_name_and_numpys_integers_are_taken():
    assert list(kw.run_node("sort", {"x": X}, ports="indices")) == ["indices"]
    assert through().run({"x": X}, steps=np.int64(2)).step == 1
    assert kw.upload(X).view(20, np.int32).numpy().tolist() == X.view("i4").ravel().tolist()


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: kw.load(through()), "path is the name of a file or folder, not Graph"),
        (lambda: kw.Graph("edges.json"), "See `load`"),
        (lambda: through().save(None), "not None"),
        (lambda: through().add("gaussian", X), "inputs is a dict of values by name, not ndarray"),
        (lambda: through().run(x=X), "no option 'x'. Inputs and parameters each go in a dict"),
        (lambda: through().run({"x": X}, output_dir=True), "output_dir is the name of"),
        (lambda: through().run({"x": X}, {"out.dispatch": 64}), "dispatch is a dict"),
        (lambda: through().run({"x": X})[["out"]], "there is no output"),
        (lambda: through().run({"x": through().run({"x": X})}), "Result is not an array.*'out'"),
        (lambda: kw.run_node("gaussian", {"x": X}, sigma=2), "no option 'sigma'"),
        (lambda: kw.run_node("sort", {"x": X}, ports=1), "ports is a name or a list of names"),
        (lambda: kw.Session(through(), True, cache_bytes="1G"), "a number of bytes, not '1G'"),
        (lambda: kw.Session(through(), device="cuda"), "device is a whole number"),
        (lambda: kw.upload(X).view((-1, 2)), "a whole number from 0, not -1"),
        (lambda: kw.Launcher(source=SOURCE.encode()), "source is GLSL text, not bytes"),
        (lambda: kw.Launcher(source=SOURCE).set(X), "a name or a position, not ndarray"),
        (lambda: kw.Launcher(source=SOURCE).set(x=[[1], []]), "kernel: x: a list must"),
        (lambda: kw.Launcher(source=SOURCE).set_dispatch("auto"), "setting is a dict"),
        (lambda: kw.node(np.sin), r'as in @node\("pack.name"\)'),
        (lambda: kw.node(outputs="result"), "outputs is a list of names, not 'result'"),
        (lambda: check_node(SOURCE, X), "reference is a NumPy function, not ndarray"),
        (lambda: check_node(SOURCE, np.copy, sizes=100), "sizes is a list, not 100"),
        (lambda: check_node(SOURCE, np.copy, inputs=X), "inputs is a dict"),
        (lambda: map_graph(through(), X), "inputs is a dict"),
    ],
)
def test_a_slip_is_told_plainly(slip, message):
    with pytest.raises(kw.GraphError, match=message):
        slip()
