"""Random graphs from the whole node library, each from its seed.

A graph grows a node at a time in a session with a cache, and each node is held against its NumPy
twin on the inputs that the GPU gave it, so that rounding does not add up. Then the fused, unfused,
replayed, cached, edited and reloaded runs of the whole must all give the same bits.

    python -m tests.random_graphs.generator FIRST COUNT
"""

import sys
import tempfile
import warnings
from contextlib import nullcontext
from pathlib import Path
from random import Random

import numpy as np

import kernelwire as kw
from kernelwire.dtypes import admitted, from_json
from kernelwire.kernel.node import node_type
from tests.building import data, formula, node, output
from tests.packing import always_packed

from .recipes import REAL, RECIPES, SETTINGS, Draw

KINDS = [
    *RECIPES,
    *["math"] * 14,
    *["expression", "stencil", "slice", "cast", "reduce", "fill"] * 3,
]
FORMS = ["subgraph", "repeat", "queue"]
# Their twins give NumPy's own 64-bit indices and quotients.
NARROWED = {"reduce", "sort", "compact", "emit", "histogram"}
# These only move or count values, so they are exact on any.
EXACT = {"shape", "reshape", "transpose", "slice", "pad", "concatenate", "stack", "record", "field",
         "gather", "sort", "compact", "emit", "label", "histogram", "roll"}  # fmt: skip


def sample(random, shape, dtype):
    generator, dtype = np.random.default_rng(random.getrandbits(32)), np.dtype(dtype)
    if dtype.names:
        return np.zeros(shape, dtype)
    if dtype.kind in "biu":
        return np.asarray(
            generator.integers(-5 * (dtype.kind == "i"), 2 if dtype.kind == "b" else 6, shape),
            dtype,
        )
    values = np.array(generator.normal(0, 2, shape), dtype)
    if random.random() < 0.2:
        values.reshape(-1)[::7] = random.choice([np.nan, np.inf, -0.0, 1.0])
    return values


def is_tame(array):
    """Whether the contract promises float functions' accuracy on these values."""
    if not isinstance(array, np.ndarray) or array.dtype.names:
        return True
    sizes = np.abs(array[np.isfinite(array) & (array != 0)].astype(np.complex128))
    return bool(((sizes > 1e-12) & (sizes <= 1e4)).all())


class Grown:
    def __init__(self, seed):
        self.random = Random(seed)
        self.nodes, self.arrays, self.values = {}, {}, {}
        self.session = kw.Session(kw.Graph(), cache=True)
        self.uploads, self.narrow = {}, {}

    def like(self, shape, dtype):
        """A wire that has this shape and type: one that is there already, or a new input."""
        fitting = [
            w
            for w, v in self.values.items()
            if (v.shape, v.dtype) == (tuple(shape), np.dtype(dtype))
        ]
        if fitting and self.random.random() < 0.6:
            return self.random.choice(fitting)
        id, array = f"in{len(self.nodes)}", sample(self.random, shape, dtype)
        self.nodes[id] = node("input", **({} if array.dtype.names else {"dtype": array.dtype.name}))
        self.arrays[id] = self.values[id] = array
        self.uploads[id] = kw.upload(array, None if array.dtype.names else array.dtype)
        return id

    def graph(self, wires=()):
        outputs = {f"out{number}": output(wire) for number, wire in enumerate(wires)}
        return kw.Graph.from_dict(data(**self.nodes, **outputs))

    def grow(self):
        random = self.random
        if not self.values or random.random() < 0.1:
            self.like(Draw(random, "", None, None).shape(), random.choice(REAL))
        wire = random.choice(list(self.values)[-3:])
        draw, kind = Draw(random, wire, self.values[wire], self.like), random.choice(KINDS + FORMS)
        if draw.x.dtype.names:
            kind = random.choice(["field", "field", "gather", "slice", "compact", "emit"])
        if kind in FORMS:
            self.grow_form(kind, draw)
            return
        inputs, params = RECIPES[kind](draw)
        setting = random.choice(SETTINGS) if random.random() < 0.2 and kind != "kernel" else None
        self.add(node(kind, inputs, setting, **params), lambda: self.twin(kind, inputs, params))
        if kind == "reduce" and random.random() < 0.5:
            # The plan joins it to the first.
            sibling = params | {"op": RECIPES[kind](draw)[1]["op"]}
            self.add(node(kind, inputs, **sibling), lambda: self.twin(kind, inputs, sibling))

    def grow_form(self, kind, draw):
        if kind == "queue":
            id, values = f"n{len(self.nodes)}", self.like([draw.one(0, 5, 300)], "int32")
            self.nodes[f"{id}q"] = node("queue", capacity=300)
            self.nodes[f"{id}e"] = node(
                "enqueue", {"queue": f"{id}q", "values": values}, method="ordered"
            )
            items = node("queue_items", {"queue": f"{id}e"})
            return self.add(
                items,
                lambda: {"values": self.values[values][self.values[values] != -1]},
                ["values"],
            )
        body = data(v=node("input"), s=node("step"), new=formula("max(v, s)", v="v", s="s"),
                    out=output("new", feeds="v"))  # fmt: skip
        count = draw.one(1, 2, 5) if kind == "repeat" else 1
        params = {"graph": body, **({"count": count} if kind == "repeat" else {})}
        last = {"a": draw.wire, "b": {"value": count - 1, "dtype": "int32"}}
        twin = lambda: self.twin("math", last, {"op": "max"})  # noqa: E731
        return self.add(node(kind, {"v": draw.wire}, **params), twin, ["out"])

    def twin(self, kind, inputs, params):
        """The expected outputs by port, or None where the contract promises nothing exact."""
        described = node_type(kind)
        arrays = {
            port: self.values[v]
            if isinstance(v, str)
            else from_json(v)
            if isinstance(v, dict)
            else v
            for port, v in inputs.items()
        }
        if kind == "median" and arrays["x"].shape in [(1,), (2,)]:
            # SciPy reads outside an array that is shorter than its window.
            return None
        if kind == "kernel":
            return {"y": arrays["x"] * 2} if is_tame(arrays["x"]) else None
        if described.reference is None or (
            kind not in EXACT and not all(map(is_tame, arrays.values()))
        ):
            return None
        arguments = {name: param.default for name, param in described.params.items()}
        arguments |= {
            name: described.params[name].validate(value) for name, value in params.items()
        }
        expected = described.reference(**arguments, **arrays)
        if isinstance(expected, dict):
            return expected
        ports = [port.name for port in described.fixed_ports.outputs]
        return dict(
            zip(ports, expected if isinstance(expected, tuple) else [expected], strict=False)
        )

    def add(self, it, twin, ports=None):
        id = f"n{len(self.nodes)}"
        self.nodes[id] = it
        self.session.graph = self.graph()
        ports = ports or (
            ["y"]
            if it["type"] == "kernel"
            else [p.name for p in node_type(it["type"]).fixed_ports.outputs]
        )
        result = self.session.inspect(
            self.uploads, profile=False, previews=False, look=[f"{id}.{p}" for p in ports]
        )
        if result.errors:
            (error,) = result.errors
            assert error.node.startswith(id) and not any(
                sign in error.reason
                for sign in ("failed with", "does not compile", "template", "OpenGL")
            ), (error, it)
            del self.nodes[id]
            return
        got = {port: buffer.numpy() for port, buffer in result.buffers[id].items()}
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                expected = twin() or {}
        except Exception:
            # NumPy refuses some things that have a plain meaning, such as subtracting bools.
            expected = {}
        for port in got.keys() & expected.keys():
            self.compare(it, got[port], np.asarray(expected[port]))
        # A channel mark would make filters differ from their twins, which see only arrays.
        plain = {
            p: v for p, v in got.items() if not result.buffers[id][p].channels and v.size < 50_000
        }
        # Any node but an output that reads a cast to 8 or 16 bits sees it widened.
        self.narrow |= {f"{id}.{p}": v for p, v in plain.items()}
        self.values |= {f"{id}.{p}": v.astype(admitted(v.dtype, False)) for p, v in plain.items()}

    def compare(self, it, got, expected):
        inputs = [self.values.get(v) for v in it["inputs"].values() if isinstance(v, str)]
        note = f"{it} on {inputs}"
        if it["type"] in NARROWED and expected.itemsize == 2 * got.itemsize:
            with np.errstate(over="ignore"):
                expected = expected.astype(f"{expected.dtype.kind}{got.itemsize}")
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype), (
            got.shape,
            got.dtype,
            expected.shape,
            expected.dtype,
            note,
        )
        if it["type"] == "measure" and got.dtype.names:
            for name in got.dtype.names:
                self.compare(it, got[name], expected[name])
            return
        if got.dtype.kind not in "fc" or it["type"] in EXACT:
            assert same(got, expected), f"{got} != {expected}: {note}"
            return
        inputs = [a for a in inputs if a is not None and not a.dtype.names]
        if got.dtype.kind == "c" and not np.isfinite(expected).all():
            # Where one part overflows, C leaves the other to the implementation.
            return
        weighs = it["type"] not in ("math", "cast")
        if it["type"] in (
            "fft",
            "resize",
            "gaussian",
            "convolve",
            "sobel",
            "median",
            "morphology",
            "box",
            "bilateral",
            "equalize",
            "sample",
            "transform",
        ) and not all(np.isfinite(a).all() for a in inputs):
            # Which NaN or infinity comes out depends on the order of the work.
            return
        scale = max(
            [1, *(np.abs(a[np.isfinite(a)]).max(initial=0) for a in [expected, *inputs] if weighs)]
        )
        np.testing.assert_allclose(got, expected, 1e-4, 2e-5 * float(scale), err_msg=note)


def same(a, b):
    if a.dtype.names:
        return all(same(a[name], b[name]) for name in a.dtype.names)
    return a.dtype == b.dtype and np.array_equal(a, b, equal_nan=a.dtype.kind in "fc")


def assert_agree(name, result, expected):
    for port, array in expected.items():
        assert same(np.asarray(result[port]), array), (
            f"{name}: {port} is {result[port]}, not {array}"
        )


def check_seed(seed):
    """Gives the types of the nodes that it tried. Every third seed packs masks and small types."""
    with always_packed() if seed % 3 == 2 else nullcontext():
        return _check_seed(seed)


def _check_seed(seed):
    grown = Grown(seed)
    random = grown.random
    for _ in range(random.randint(2, 8)):
        grown.grow()
    made = list(grown.values)
    wires = list(dict.fromkeys([made[-1], *random.sample(made, min(len(made), 2))]))
    values = grown.values | grown.narrow
    expected = {f"out{number}": values[wire] for number, wire in enumerate(wires)}
    graph, arrays = grown.graph(wires), grown.arrays
    fused = kw.Session(graph)
    assert_agree("unfused", graph.run(arrays, fuse=False), expected)
    assert_agree("fused", fused.run(arrays), expected)
    assert_agree("replayed", fused.run(grown.uploads), expected)
    with tempfile.TemporaryDirectory() as folder:
        graph.save(Path(folder) / "graph.json")
        assert_agree("reloaded", kw.load(Path(folder) / "graph.json").run(arrays), expected)
    grown.session.graph = graph
    assert_agree("cached", grown.session.run(grown.uploads, fuse=False), expected)

    id = random.choice(list(arrays))
    changed = {id: sample(random, arrays[id].shape, arrays[id].dtype)}
    sliders = [
        f"{n}.{p}"
        for n, it in grown.nodes.items()
        for p, v in it["inputs"].items()
        if type(v) is float
    ]
    for edit in [{}, {random.choice(sliders): 1.25}] if sliders else [{}]:
        fresh = kw.Session(graph).inspect(arrays | changed, edit, previews=False, profile=False)
        expected = {name: buffer.numpy() for name, buffer in fresh.items()}
        for name, session, fuse in [
            ("edited", fused, True),
            ("edited and cached", grown.session, False),
        ]:
            result = session.inspect(
                grown.uploads | changed, edit, fuse=fuse, previews=False, profile=False
            )
            assert_agree(name, result, expected)
    return {it["type"] for it in grown.nodes.values()}


def main(check, first, count):
    failures = 0
    for seed in range(first, first + count):
        try:
            check(seed)
        except Exception as error:
            failures += 1
            print(
                f"seed {seed}: {type(error).__name__}: {' '.join(str(error).split())[:700]}",
                flush=True,
            )
    print(f"{count - failures:,} of {count:,} graphs agree.")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(check_seed, *map(int, sys.argv[1:])))
