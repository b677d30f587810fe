"""Inputs that are hard on the primitives, and the comparison of a node with its NumPy twin."""

import warnings

import numpy as np
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.kernel.node import node_type
from tests.nodes.agreement import add_inputs, twin

REAL = ["float32", "int32", "uint32", "bool", "float64", "int64", "uint64"]
# Past llvmpipe's 65,535 groups of 256 threads, and far past its loop budget.
HUGE = 20_000_003
SETTINGS = [
    {"local": [1]},
    {"local": [7], "per_thread": 3},
    {"local": [64], "per_thread": 4},
    {"local": [1024]},
    {"mode": "cover", "local": [8, 4]},
    {"mode": "element_count", "local": [48]},
    {"mode": "buffer_size", "local": [128]},
    {"mode": "custom", "local": [96], "groups": ["ceil_div(n, 96 * 8) + 2"], "per_thread": 8},
]

lengths = st.sampled_from([0, 1, 2, 3, 255, 257, 2049, 8192, 65_537]) | st.integers(0, 40_000)
settings = st.none() | st.sampled_from(SETTINGS)


def values(shape, dtype="float32", seed=0, special=(), ties=False):
    """Seeded values: integers fill their bits, and floats have the `special` ones strewn in."""
    generator, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if ties or dtype.kind == "b":
        array = generator.integers(-2, 2, shape) * generator.integers(0, 2, shape)
    elif dtype.kind in "iu":
        array = generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    else:
        array = generator.normal(size=shape) * 10
        array = array + 1j * generator.normal(size=shape) if dtype.kind == "c" else array
    array = np.array(array).astype(dtype)
    if dtype.kind == "f" and array.size:
        for value in special:
            array.flat[generator.integers(0, array.size, 1 + array.size // 50)] = value
    return array


@st.composite
def arrays(draw, dtypes=REAL, shape=None):
    special = st.lists(st.sampled_from([np.nan, -np.nan, np.inf, -np.inf, -0.0, 0.0]), max_size=3)
    return values(
        draw(lengths) if shape is None else shape,
        draw(st.sampled_from(dtypes)),
        draw(st.integers(0, 99)),
        draw(special),
        draw(st.booleans()),
    )


def both(kind, inputs, params=None, dispatch=None, ports=None):
    """The node's result, and its twin's outputs by port."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = twin(kind, inputs, params)
    names = [port.name for port in node_type(kind).fixed_ports.outputs]
    outputs = dict(
        zip(names, expected if isinstance(expected, tuple) else [expected], strict=False)
    )
    outputs = {port: np.asarray(outputs[port]) for port in ports or outputs}
    graph = kw.Graph()
    wires, given = add_inputs(graph, inputs)
    graph.add(kind, wires, params, id="subject", dispatch=dispatch)
    for port in outputs:
        graph.add("output", {"x": f"subject.{port}"}, id=port)
    return graph.run(given), outputs


def exact(kind, inputs, params=None, dispatch=None, ports=None):
    """Assert that every output has its twin's shape and values, and give the result."""
    result, expected = both(kind, inputs, params, dispatch, ports)
    for port, array in expected.items():
        assert result[port].shape == array.shape
        np.testing.assert_array_equal(result[port], array, port)
    assert not result.warnings
    return result
