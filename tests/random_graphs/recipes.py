"""For each node type, a way to draw inputs and parameters that suit a given value."""

from dataclasses import dataclass
from random import Random

import numpy as np

from kernelwire.dtypes import SMALL
from kernelwire.glsl.operations import OPERATIONS
from kernelwire.nodes.array.index import parse_index

REAL = [
    "float32",
    "float32",
    "float32",
    "int32",
    "int32",
    "uint32",
    "bool",
    "float64",
    "int64",
    "uint64",
]
EDGES = ["reflect", "nearest", "mirror", "wrap", "constant"]
FORMULAS = [
    "a * b + 1",
    "where(a > b, a, b % 3)",
    "abs(a) // 2 - b",
    "0 < a <= b or a == 2",
    "a + index",
]
STENCILS = ["u[1] - u[-1]", "u[-1,0] + u[0,2] * u", "max(u[0,-1], u[3,1])", "u[1,0,-1] + u[0,0,5]"]
SHADER = """#version 430
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
uniform float gain;
void main() { uint i = gl_GlobalInvocationID.x; if (i < x.length()) y[i] = x[i] * gain; }
"""


@dataclass
class Draw:
    """`x` is the value on `wire`. `like` gives the wire of another value of some shape."""

    random: Random
    wire: str
    x: np.ndarray
    like: object

    def one(self, *choices):
        return self.random.choice(choices)

    def shape(self):
        if self.random.random() < 0.15:
            return self.one([4099], [4100], [68, 64], [33, 40, 4], [37, 41, 3])
        return [self.one(0, 1, 1, 2, 3, 4, 5, 7, 8, 17) for _ in range(self.one(1, 1, 2, 2, 2, 3))]

    def axis(self):
        return self.random.randrange(-self.x.ndim, self.x.ndim) if self.x.ndim else None

    def operand(self):
        """Something that broadcasts with x."""
        if self.random.random() < 0.3:
            return self.one(2, 3 if self.x.dtype.kind == "u" else -3, 0.5, 0, True)
        shape = [self.one(size, size, size, 1) for size in self.x.shape]
        return self.like(shape[self.one(0, 0, 1) :], self.one(*REAL))

    def indices(self, count, low, high):
        return {"value": [self.random.randrange(low, high) for _ in range(count)], "dtype": "int32"}

    def filtered(self, **params):
        return {"x": self.wire}, {"mode": self.one(*EDGES), **params}

    def modes(self, count):
        """One mode, which may be a grid mode, or one for each axis."""
        modes = [self.one(*EDGES, "grid-wrap", "grid-constant") for _ in range(count + 1)]
        return self.one(modes[0], modes[0], modes[1:])

    def ranked(self, **params):
        """A filter with a box, a disk or a footprint."""
        inputs, sizes = {"x": self.wire}, [self.one(2, 3) for _ in self.x.shape]
        if self.random.random() < 0.3:
            inputs["footprint"] = self.like(sizes, "bool")
        window, origin = self.one("box", "box", "disk"), self.one(0, 0, -1)
        return inputs, {
            "mode": self.modes(self.x.ndim),
            "window": window,
            "origin": origin,
            **params,
        }

    def unary(self, **params):
        return {"x": self.wire}, params

    @property
    def rows(self):
        return self.x.shape[0] if self.x.ndim else 0


def _math(d):
    op = d.one(*OPERATIONS)
    operands = [d.wire, *(d.operand() for _ in range(OPERATIONS[op].arity - 1))]
    d.random.shuffle(operands)
    return dict(zip("abc", operands, strict=False)), {"op": op}


def _expression(d):
    text = d.one(*FORMULAS)
    return {"a": d.wire, **({"b": d.operand()} if "b" in text else {})}, {"expression": text}


def _joined(d):
    return {"a": d.wire, "b": d.like(d.x.shape, d.one(*REAL))}, {"axis": d.axis() or 0}


def _scatter(d):
    rows = d.random.sample(range(d.rows), min(d.rows, 4))
    values = d.like((len(rows), *d.x.shape[1:]), d.x.dtype)
    inputs = {"x": d.wire, "indices": {"value": rows, "dtype": "int32"}, "values": values}
    return inputs, {"op": d.one("set", "add", "min", "max")}


def _slice(d):
    parts = [d.one(":", "1:", "::-1", "::2", ":-1", "4:") for _ in range(d.x.ndim)]
    return d.unary(index=", ".join(parts) or "None")


def _assign(d):
    inputs, params = _slice(d)
    shape = np.empty(d.x.shape)[parse_index(params["index"])].shape
    return inputs | {"values": d.like(d.one(shape, shape[1:], ()), d.x.dtype)}, params


def _watershed(d):
    # Where two floods tie, scikit-image may choose the other, so the heights all differ.
    heights = np.reshape(d.random.sample(range(30), 30), d.one([30], [5, 6], [2, 3, 5]))
    x = {"value": heights.tolist(), "dtype": "int32"}
    return {"x": x, "mask": d.like(heights.shape, "bool")}, {}


def _warp(d, port, shape):
    eighths = np.reshape([d.random.randrange(-8, 24) / 8 for _ in range(np.prod(shape))], shape)
    inputs = {"x": d.wire, port: {"value": eighths.tolist(), "dtype": "float32"}}
    # SciPy's cubic spline is inexact for a short axis that is reflected.
    modes = ["constant", "nearest", "wrap", "grid-constant", "grid-wrap"]
    return inputs, {"order": d.one(0, 1, 3), "mode": d.one(*modes)}


RECIPES = {
    "math": _math,
    "expression": _expression,
    "stencil": lambda d: (
        {"u": d.wire},
        {"expression": d.one(*STENCILS[: d.x.ndim**2 or 1]), "mode": d.one(*EDGES)},
    ),
    "constant": lambda d: ({}, {"value": d.one(3, [1.5, "nan"], [[1, -2], [3, 4]], [True])}),
    "fill": lambda d: ({}, {"shape": d.shape(), "value": d.one(1.5, 2, True)}),
    "arange": lambda d: (
        {},
        {"start": d.one(0, -3), "stop": d.one(0, 9, 4100), "step": d.one(1, 3, 0.5)},
    ),
    "coordinates": lambda d: ({}, {"shape": d.shape()}),
    "random": lambda d: (
        {},
        {"shape": d.shape(), "distribution": d.one("uniform", "normal", "bits")},
    ),
    "shape": Draw.unary,
    "cast": lambda d: d.unary(dtype=d.one(*REAL, "complex64", *SMALL)),
    "reshape": lambda d: d.unary(shape=d.one([d.x.size], list(d.x.shape[::-1]), [1, *d.x.shape])),
    "transpose": lambda d: d.unary(axes=d.random.sample(range(d.x.ndim), d.x.ndim)),
    "slice": _slice,
    "assign": _assign,
    "gradient": lambda d: d.unary(axis=d.axis(), edge_order=d.one(1, 2)),
    "pad": lambda d: d.unary(
        width=d.one(1, 4, [0, 3]), mode=d.one("constant", "edge", "reflect", "wrap")
    ),
    "concatenate": _joined,
    "stack": _joined,
    "record": lambda d: ({"p": d.wire, "q": d.like([d.rows], d.one(*REAL))}, {}),
    "field": lambda d: d.unary(name=d.one("p", "q")),
    "gather": lambda d: (
        {"x": d.wire, "indices": d.indices(5 * bool(d.rows), -d.rows, d.rows)},
        {},
    ),
    "scatter": _scatter,
    "reduce": lambda d: d.unary(
        op=d.one(
            "sum",
            "prod",
            "mean",
            "std",
            "min",
            "max",
            "any",
            "all",
            "argmin",
            "argmax",
            "var",
            "median",
            "percentile",
        ),
        q=d.one(0, 30, [99, 50]),
        axis=d.one(None, d.axis()),
        skip_nan=d.one(False, False, True),
    ),
    "scan": lambda d: d.unary(
        op=d.one("sum", "prod", "min", "max"), axis=d.axis(), exclusive=d.one(False, True)
    ),
    "sort": lambda d: d.unary(
        descending=d.one(False, True), algorithm=d.one("auto", "bitonic", "radix")
    ),
    "compact": lambda d: (
        {"x": d.wire, "mask": d.like(d.one(d.x.shape, d.x.shape[:1]), "bool")},
        {},
    ),
    "histogram": lambda d: (
        {"x": d.wire, **d.one({}, {"weights": d.like(d.x.shape, "int32")})},
        {"bins": d.one(1, 8, 64), "range": [-4, 4]},
    ),
    "emit": lambda d: ({"x": d.wire, "counts": d.indices(d.rows, 0, 3)}, {}),
    "convolve": lambda d: (
        {"x": d.wire, "weights": d.like([d.one(1, 2, 3) for _ in d.x.shape[:2]], "float32")},
        {"mode": d.modes(min(d.x.ndim, 2)), "flip": d.one(False, True), "origin": d.one(0, 0, -1)},
    ),
    "gaussian": lambda d: d.unary(
        sigma=d.one(0.5, 1.5), order=d.one(0, 0, 1, 2), mode=d.modes(d.x.ndim)
    ),
    "sobel": lambda d: d.unary(axis=d.one(None, d.axis()), mode=d.modes(d.x.ndim)),
    "median": lambda d: d.ranked(size=d.one(2, 3)),
    "morphology": lambda d: d.ranked(
        op=d.one("erode", "dilate", "open", "close", "tophat"), size=d.one(2, 3, 9)
    ),
    "resize": lambda d: d.unary(
        shape=[d.one(1, 5, 12) for _ in d.x.shape[:2]], filter=d.one("linear", "area")
    ),
    "color": lambda d: (
        {"x": d.like([3, d.one(1, 5), 3], "float32")},
        {"to": d.one("gray", "rgba")},
    ),
    "colormap": lambda d: d.unary(range=[-4, 4]),
    "noise": lambda d: (
        {},
        {"shape": d.shape(), "kind": d.one("gradient", "cells"), "octaves": d.one(1, 3)},
    ),
    "blend": lambda d: (
        {port: d.like([3, 5, *d.one([], [3], [4])], "float32") for port in ("base", "layer")},
        {"mode": d.one("normal", "add", "screen", "darken"), "keep_alpha": d.one(False, True)},
    ),
    "curve": lambda d: d.unary(points=[[2, 1], [-1, 0], [0.5, 0.75]], extend=d.one(False, True)),
    "ramp": lambda d: d.unary(stops=[[-2, 1, 0, 0], [3, 0, 0.5, 1], [0, 0, 1, 0, d.one(1, 0)]]),
    "tonemap": lambda d: d.unary(exposure=d.one(0, -1.5), method=d.one("aces", "reinhard")),
    "otsu": lambda d: d.unary(bins=16),
    "label": lambda d: ({"x": d.like(d.x.shape, "bool")}, {"connectivity": d.one(None, 1)}),
    "measure": lambda d: (
        {"labels": d.like(d.x.shape, "int32"), "x": d.wire},
        {"spacing": d.one(None, 0.5)},
    ),
    "distance": lambda d: d.unary(spacing=[d.one(1, 1, 0.3) for _ in d.x.shape]),
    "watershed": _watershed,
    "fill_holes": Draw.unary,
    "peaks": lambda d: d.unary(size=d.one(2, 3, 5), threshold=d.one(None, 1)),
    "select_regions": lambda d: (
        {"labels": d.like(d.x.shape, "int32")},
        {"min_area": d.one(0, 3), "clear_border": d.one(False, True)},
    ),
    "sample": lambda d: _warp(d, "coordinates", [d.x.ndim, 6]),
    "transform": lambda d: _warp(d, "matrix", [d.x.ndim, d.x.ndim + 1]),
    "roll": lambda d: d.unary(shift=d.one(1, -9), axis=d.one(None, d.axis())),
    "box": lambda d: d.filtered(size=d.one(2, 3, 7)),
    "bilateral": lambda d: d.unary(sigma_color=d.one(None, 1.5), sigma_spatial=0.6),
    "equalize": lambda d: d.unary(tiles=d.one(1, 3), clip_limit=d.one(0, 0.05)),
    "fft": lambda d: d.unary(
        axes=d.one(None, [-1]), inverse=d.one(False, True), half=d.one(False, False, True)
    ),
    "matmul": lambda d: (
        {"a": d.wire, "b": d.like([*d.x.shape[-1:], d.one(1, 5)], d.one(*REAL))},
        {},
    ),
    "contour": lambda d: ({"x": d.like([d.one(1, 6), 5], "float32")}, {"level": 0.3}),
    "isosurface": lambda d: ({"x": d.like([3, d.one(1, 4), 5], "float32")}, {"level": 0.3}),
    "splat": lambda d: (
        {"points": d.like([9, 2], "float32")},
        {"shape": [4, 4], "range": [[-4, 4], [-4, 4]]},
    ),
    "kernel": lambda d: (
        {"x": d.like([d.x.size], "float32")},
        {"source": SHADER, "uniforms": {"gain": 2}},
    ),
}

SETTINGS = [
    {"mode": "cover", "local": [8, 4]},
    {"mode": "cover", "local": [4, 2, 2]},
    {"mode": "element_count", "local": [7]},
    {"mode": "buffer_size", "local": [32]},
    {"local": [32], "per_thread": 8},
    {"mode": "manual", "local": [7], "groups": [3, 2]},
    {"mode": "custom", "local": [32], "groups": ["ceil_div(n, 32) + 1"]},
]
