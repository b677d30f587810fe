"""The nodes that only move or convert elements."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices

import kernelwire as kw
from tests.nodes.agreement import (
    DTYPES,
    ROW,
    SETTINGS,
    SIZES,
    Picture,
    add_inputs,
    agrees,
    assert_same,
    run,
    sample,
    twin,
)
from tests.nodes.primitive.test_paths import pretend

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def move_in_every_way(x, dispatch=None):
    agrees("slice", {"x": x}, {"index": "::-2, 1:"}, dispatch)
    agrees("transpose", {"x": x}, {}, dispatch)
    agrees("pad", {"x": x}, {"width": [2, 1]}, dispatch)
    agrees("concatenate", {"a": x, "b": x[:, :1]}, {"axis": -1}, dispatch)
    agrees("stack", {"a": x, "b": x[::-1]}, {"axis": 1}, dispatch)


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    move_in_every_way(sample((size, 3)))


@pytest.mark.parametrize("dtype", ["bool", "int64", "float64", "complex64", ROW], ids=str)
def test_types(dtype):
    move_in_every_way(sample((5, 6), dtype))
    agrees("reshape", {"x": sample((5, 6), dtype)}, {"shape": [3, -1]})


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    move_in_every_way(sample((9, 17)), dispatch)


@pytest.mark.parametrize("source", DTYPES)
def test_casts(source):
    ends = [2**31, -(2**31), 2**32, 2**63, -(2**63), 2**64, -1.5, 0.99, 1e30, -1e30]
    x = sample(60, source)
    if x.dtype.kind == "f":
        x = np.concatenate(
            [x * 100, np.array(ends, source), np.nextafter(np.array(ends, source), 0)]
        )
    graph = kw.Graph()
    wires, arrays = add_inputs(graph, {"x": x})
    for target in DTYPES:
        graph.add("output", {"x": graph.add("cast", wires, {"dtype": target})}, id=target)
    for target, out in graph.run(arrays).items():
        assert_same(out, twin("cast", {"x": x}, {"dtype": target}))


@given(st.data(), array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=9))
def test_any_basic_index(data, shape):
    index = data.draw(basic_indices(shape, allow_newaxis=True))
    text = ", ".join(
        f"{item.start}:{item.stop}:{item.step}" if isinstance(item, slice) else str(item)
        for item in (index if isinstance(index, tuple) else (index,))
    )
    x = sample(shape)
    out = run("slice", {"x": x}, {"index": text.replace("Ellipsis", "...")})["out"]
    assert_same(out, x[index])


@pytest.mark.parametrize("index", ["[1:, 2]", " 1 : , 2, ", "1:99999999999999, -2"])
def test_an_index_as_people_type_it(index):
    x = sample((3, 4))
    assert_same(run("slice", {"x": x}, {"index": index})["out"], x[1:, 2])


def test_an_index_may_be_a_number():
    assert run("slice", {"x": [4, 5, 6]}, {"index": -1})["out"] == 6


@given(st.permutations(range(4)), array_shapes(min_dims=4, max_dims=4, max_side=4))
def test_any_order_of_axes(axes, shape):
    agrees("transpose", {"x": sample(shape)}, {"axes": axes})


@pytest.mark.parametrize(
    ("shape", "axes", "dtype"),
    [
        ((65, 130), [1, 0], "f4"),
        ((33, 3, 70), [2, 1, 0], "f4"),
        ((2, 40, 33), [0, 2, 1], "i8"),
        ((40, 33), [1, 0], "?"),
        ((5, 7, 70), [2, 1, 0], "f4"),
        ((70, 30, 3), [1, 2, 0], "f4"),
        ((3, 20, 1, 17), [0, 3, 2, 1], "c8"),
    ],
)
def test_the_tiled_transpose(monkeypatch, shape, axes, dtype):
    pretend(monkeypatch, subgroups=False)
    result = agrees("transpose", {"x": sample(shape, dtype)}, {"axes": axes})
    assert result.launches[0].shared_bytes > 0


def test_a_large_table_of_one_field_is_still_a_table_when_transposed(monkeypatch):
    pretend(monkeypatch, subgroups=False)
    table = np.arange(40 * 50, dtype=np.int32).view([("id", "i4")]).reshape(40, 50)
    agrees("transpose", {"x": table})


@given(
    st.lists(
        st.tuples(st.integers(1, 5), st.integers(0, 12), st.integers(0, 12)), min_size=1, max_size=2
    ),
    st.sampled_from(MODES),
)
def test_padding_of_any_width(axes, mode):
    x = sample([size for size, *_ in axes], "int32")
    agrees("pad", {"x": x}, {"width": [pair for _, *pair in axes], "mode": mode, "value": -3})


def test_the_channel_mark_travels():
    x = Picture(sample((4, 5, 3)))
    for kind, params, shape, marked in [
        ("slice", {"index": "1:, ::2"}, (3, 3, 3), True),
        ("slice", {"index": "..., 0"}, (4, 5), False),
        ("transpose", {"axes": [1, 0, 2]}, (5, 4, 3), True),
        ("transpose", {}, (3, 5, 4), False),
        ("pad", {"width": 1}, (6, 7, 3), True),
        ("pad", {"width": [[0, 0], [0, 0], [0, 1]]}, (4, 5, 4), True),
        ("reshape", {"shape": [2, 10, 3]}, (2, 10, 3), True),
        ("reshape", {"shape": [4, 15]}, (4, 15), False),
        ("cast", {"dtype": "int32"}, (4, 5, 3), True),
    ]:
        form = run(kind, {"x": x}, params).forms["out"]
        assert (form.shape, form.channels) == (shape, marked), (kind, params)
    planes = dict.fromkeys("abc", sample((4, 5)))
    assert run("stack", planes, {"axis": -1}).forms["out"].channels
    assert not run("stack", planes).forms["out"].channels


def test_many_parts_join_in_the_order_of_their_names():
    parts = [sample(number % 5, seed=number) for number in range(40)]
    inputs = {f"part{number}": part for number, part in enumerate(parts)}
    assert_same(run("concatenate", inputs)["out"], np.concatenate(parts))


def test_parts_meet_in_one_type():
    agrees("concatenate", {"a": sample((8, 4), "int32"), "b": sample((4, 4))})
    assert_same(run("stack", {"a": 1, "b": 2.5})["out"], np.array([1, 2.5], np.float32))


@pytest.mark.parametrize("rows", [6, 1000])
def test_moves_fuse_and_give_the_same(rows):
    graph = kw.Graph()
    x = graph.add("input", id="x")
    for kind, params in [
        ("slice", {"index": "1:, ::-1"}),
        ("transpose", {}),
        ("pad", {"width": 2, "mode": "reflect"}),
        ("reshape", {"shape": [-1]}),
        ("cast", {"dtype": "float64"}),
    ]:
        x = graph.add(kind, {"x": x}, params)
    graph.add("output", {"x": x}, id="out")
    values = sample((rows, 7))
    fused, apart = graph.run({"x": values}), graph.run({"x": values}, fuse=False)
    for result in (fused, apart):
        assert_same(result["out"], np.pad(values[1:, ::-1].T, 2, "reflect").ravel().astype(float))
    assert len(fused.launches) < len(apart.launches)


@pytest.mark.parametrize(
    ("kind", "params", "cause"),
    [
        ("slice", {"index": "2"}, "outside axis 0"),
        ("slice", {"index": "0, 0, 0"}, "3 axes"),
        ("slice", {"index": "::0"}, "step"),
        ("slice", {"index": "[0, 1]"}, "gather"),
        ("slice", {"index": "0][1"}, "cannot read"),
        ("slice", {"index": "1.5:"}, "cannot read"),
        ("reshape", {"shape": [4, -1]}, "6 elements"),
        ("reshape", {"shape": [-1, -1]}, "one -1"),
        ("transpose", {"axes": [0, 0]}, "once"),
        ("transpose", {"axes": [0, 2]}, "no axis 2"),
        ("pad", {"width": -1}, "negative"),
        ("pad", {"width": [1, 2, 3]}, "pair"),
        ("pad", {"width": 10**12}, "more elements"),
    ],
)
def test_refusals(kind, params, cause):
    with pytest.raises(kw.KernelwireError, match=cause):
        run(kind, {"x": sample((2, 3))}, params)


@pytest.mark.parametrize("kind", ["concatenate", "stack"])
def test_parts_that_do_not_fit_are_named(kind):
    with pytest.raises(kw.KernelwireError, match="a is 2×3, b is 2×4"):
        run(kind, {"a": sample((2, 3)), "b": sample((2, 4))})
    with pytest.raises(kw.KernelwireError, match="same fields"):
        run(kind, {"a": sample(2, ROW), "b": sample(2)})


@pytest.mark.parametrize(("number", "dtype"), [(0.1, "float64"), (16_777_217.0, "int32")])
def test_a_bare_number_keeps_its_digits_until_it_is_cast(number, dtype):
    assert_same(run("cast", {"x": number}, {"dtype": dtype})["out"], np.array(number).astype(dtype))


def test_an_index_is_read_as_numpy_users_write_it():
    x = sample((3, 4))
    assert_same(run("slice", {"x": x}, {"index": "[+1, np.newaxis]"})["out"], x[1, None])


@pytest.mark.parametrize("dtype", ["float32", ROW])
def test_concatenate_with_no_axis_flattens(dtype):
    agrees("concatenate", {"a": sample((2, 3), dtype), "b": sample(4, dtype, 1)}, {"axis": None})


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("mode", ["maximum", "minimum", "mean"])
def test_pad_with_a_statistic(mode, dtype):
    params = {"width": [[2, 1], [0, 0], [0, 3]], "mode": mode}
    agrees("pad", {"x": sample((4, 2, 5), dtype, special=False)}, params, tolerance=1e-6)
