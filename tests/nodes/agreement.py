"""Running one node and holding it against its NumPy twin."""

from dataclasses import dataclass

import numpy as np

import kernelwire as kw
from kernelwire.dtypes import GLSL_TYPES
from kernelwire.kernel.node import node_type

DTYPES = [dtype.name for dtype in GLSL_TYPES]
SIZES = [0, 1, 257, 65_537]
SETTINGS = [
    {"mode": "cover", "local": [8, 4]},
    {"mode": "element_count", "local": [7]},
    {"local": [32], "per_thread": 4},
    {"mode": "custom", "local": [64], "groups": ["ceil_div(n, 64) + 1"]},
]
ROW = np.dtype([("id", "i8"), ("at", "f4", 3), ("kept", "?"), ("mass", "f8")])


@dataclass
class Picture:
    """An array whose last axis is marked as channels."""

    array: np.ndarray


def sample(shape, dtype="float32", seed=0, special=True):
    """Seeded values that fill their type's bits; floats include NaN, infinities and -0."""
    generator, dtype = np.random.default_rng(seed), np.dtype(dtype)
    out = np.zeros(shape, dtype)
    if dtype.names:
        for number, name in enumerate(dtype.names):
            out[name] = sample(out[name].shape, out[name].dtype, seed + number, special=False)
    elif dtype.kind == "b":
        out[...] = generator.random(shape) < 0.5
    elif dtype.kind in "iu":
        limits = np.iinfo(dtype)
        out[...] = generator.integers(limits.min, limits.max, shape, dtype)
        out >>= generator.integers(0, limits.bits, shape).astype(dtype)
    else:
        parts = out.reshape(-1).view(out.real.dtype)
        parts[:] = generator.normal(size=parts.size)
        if special:
            parts[3::17] = np.resize([np.nan, np.inf, -0.0, -np.inf], len(parts[3::17]))
    return out


def add_inputs(graph, inputs):
    """An input node for each array, keeping its type. Gives the wires and the arrays to pass."""
    wires, arrays = dict(inputs), {}
    for port, value in inputs.items():
        array = value.array if isinstance(value, Picture) else value
        if isinstance(array, np.ndarray):
            params = {"channels": True} if isinstance(value, Picture) else {}
            params |= {} if array.dtype.names else {"dtype": array.dtype.name}
            wires[port] = graph.add("input", params=params)
            arrays[wires[port]] = array
    return wires, arrays


def run(kind, inputs=None, params=None, dispatch=None, **options):
    """The result of a graph around one node, whose id is "subject"."""
    graph = kw.Graph()
    wires, arrays = add_inputs(graph, inputs or {})
    graph.add(kind, wires, params, id="subject", dispatch=dispatch)
    for port in node_type(kind).fixed_ports.outputs:
        graph.add("output", {"x": f"subject.{port.name}"}, id=port.name)
    return graph.run(arrays, **options)


def twin(kind, inputs=None, params=None):
    described = node_type(kind)
    arrays = {n: v.array if isinstance(v, Picture) else v for n, v in (inputs or {}).items()}
    arguments = {name: param.default for name, param in described.params.items()}
    arguments |= {name: described.params[name].validate(v) for name, v in (params or {}).items()}
    with np.errstate(all="ignore"):
        return described.reference(**arguments, **arrays)


def assert_same(got, expected, tolerance=0.0):
    expected = np.asarray(expected)
    if tolerance and expected.dtype.kind in "fc":
        np.testing.assert_allclose(got, expected, tolerance, tolerance, strict=True)
    else:
        np.testing.assert_array_equal(got, expected, strict=True)


def agrees(kind, inputs=None, params=None, dispatch=None, tolerance=0.0, **options):
    """Assert that the node gives its twin's shapes, types and values, and give the result."""
    result, expected = run(kind, inputs, params, dispatch, **options), twin(kind, inputs, params)
    for port, array in (expected if isinstance(expected, dict) else {"out": expected}).items():
        assert_same(result[port], array, tolerance)
    return result
