"""A graph as Python. `tests.random_graphs.round_trip` has the long run."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelwire as kw
from tests.building import data, formula, graph, node, output
from tests.random_graphs.round_trip import assert_comes_back, check, main_of

X = np.linspace(-2, 2, 12, dtype=np.float32).reshape(3, 4)


@pytest.mark.parametrize("case", ["edges", "coins", "paint_life", "top_ten", *range(12)])
def test_it_comes_back(case):
    check(case)


def test_it_reads_as_one_would_write_it():
    sharpening = graph(
        photo=node("input"),
        amount=node("input", {"default": 0.7}, range=[0, 2]),
        soft=node("gaussian", {"x": "photo"}, sigma=2),
        sharp=formula("min(x + k * (x - s), top)", x="photo", k="amount", s="soft", top=1),
        out=output("sharp"),
    )
    assert sharpening.to_python().splitlines()[-5:] == [
        "@kw.jit",
        "def main(photo, amount=0.7):",
        '    soft = kw.call("gaussian", {"x": photo}, {"sigma": 2})',
        "    sharp = np.minimum(photo + amount * (photo - soft), 1)",
        '    return {"out": sharp}',
    ]
    assert_comes_back(sharpening, {"photo": X})


@pytest.mark.parametrize(
    "text", ["k ** abs(x)", "x * (1 / 0)", "x + sqrt(2)", "0 < x < 1", "x + index", "-x ** 2", "x"]
)
def test_arithmetic_keeps_its_meaning(text):
    inputs = {"x": "x"} | ({"k": -2} if "k" in text else {})
    both = graph(x=node("input"), y=formula(text, **inputs), out=output("y"))
    assert_comes_back(both, {"x": X.round()})


def test_inputs_come_in_as_the_graph_says(tmp_path, monkeypatch):
    np.save(tmp_path / "stored.npy", X)
    nodes = {
        "photo": node("image", channels="gray"),
        "exact": node("input", dtype="float64"),
        "stored": node("input", path="stored.npy"),
    }
    ends = {f"{id}_out": output(id) for id in nodes}
    taking = kw.Graph.from_dict(data(**nodes, **ends), tmp_path)
    inputs = {"photo": np.arange(48, dtype=np.uint8).reshape(4, 4, 3), "exact": np.arange(3) / 7}
    assert_comes_back(taking, inputs)
    assert_comes_back(taking, inputs | {"stored": X + 1})


def test_bypasses_wired_parameters_and_wired_dispatches():
    source = (
        "#version 430\nlayout(local_size_x = 4) in;\n"
        "layout(std430) readonly buffer X { float x[]; };\n"
        "layout(std430) writeonly buffer Y { float y[]; };\nuniform float gain;\n"
        "void main() { uint i = gl_GlobalInvocationID.x; y[i] = gain * x[i]; }\n"
    )
    dispatch = {"mode": "indirect", "from": "groups"}
    both = graph(
        x=node("input"),
        groups=node("constant", value=[3, 1, 1]),
        top=node("reduce", {"x": "x"}, op="max"),
        skipped=node("gaussian", {"x": "x"}) | {"bypass": True},
        own=node(
            "kernel", {"x": "skipped"}, dispatch, source=source, uniforms={"gain": {"from": "top"}}
        ),
        out=output("own"),
    )
    assert_comes_back(both, {"x": X})


def test_users_text_stays_text():
    text = '"""\nraise SystemExit\n\\ \u2028 \x00 \'é\' "'
    nodes = {"class": node("input"), "np": formula("sqrt(abs(a))", a="class")}
    nodes |= {"2 a": formula("a + 1", a="np"), "2-a": formula("a * 2", a="2 a")}
    odd = kw.Graph.from_dict(data(**nodes, **{'"é"': output("2-a")}) | {"title": text})
    main = main_of(odd)
    assert main.__doc__ == " ".join(text.split())
    assert_array_equal(main(class_=X)['"é"'], odd.run({"class": X})['"é"'])


def test_a_check_still_fails_and_a_wrong_graph_gives_no_source():
    checked = graph(
        x=node("input"), check=node("expect", {"x": "x", "expected": 0}), out=output("x")
    )
    with pytest.raises(kw.ExpectationError):
        main_of(checked)(X)
    with pytest.raises(kw.GraphError, match="gone"):
        graph(out=output("gone")).to_python()
