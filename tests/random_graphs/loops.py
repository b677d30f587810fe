"""Random simulations, each from its seed, held against the same passes taken in NumPy.

A body carries several int32 arrays, which it may swap, change in place, leave alone or replace.
It is run as a `repeat` and as a played graph, in every way that a session offers.

    python -m tests.random_graphs.loops FIRST COUNT
"""

import sys
from dataclasses import dataclass
from random import Random

import numpy as np

import kernelwire as kw
from tests.building import data, formula, node, output

from .generator import assert_agree, main

IN_PLACE = """#version 430
layout(local_size_x = 32) in;
buffer V { int v[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < v.length()) v[i] = v[i] * 3 + 1;
}
"""


@dataclass
class Body:
    """`steps` gives each wire from the wires before it, and `ends` the wire of each output."""

    nodes: dict
    steps: dict
    ends: dict
    feeds: dict

    def take(self, given, step):
        values = {**given, "s": np.int32(step)}
        for wire, function in self.steps.items():
            values[wire] = np.asarray(function(values)).astype(np.int32)
        return {name: values[wire] for name, wire in self.ends.items()}

    def play(self, given, count, until=None):
        for step in range(count):
            outputs = self.take(given, step)
            given = given | {name: outputs[end] for name, end in self.feeds.items()}
            if until and outputs[until]:
                break
        return outputs | {"passes": np.int32(step + 1)}


def simple(random, id, a, b, size):
    """The nodes of one operation, the last being `id`, and its twin."""
    table = np.array([random.randrange(size) for _ in range(size)], np.int32)
    kept = {f"{id}m": formula("a % 3 == 0", a=a)}
    kept[f"{id}c"] = node("compact", {"x": b, "mask": f"{id}m"})
    choices = [
        ({id: formula("a * 3 - b", a=a, b=b)}, lambda v: v[a] * 3 - v[b]),
        ({id: formula("a ^ (b >> 2)", a=a, b=b)}, lambda v: v[a] ^ (v[b] >> 2)),
        ({id: formula("a + s", a=a, s="s")}, lambda v: v[a] + v["s"]),
        ({id: node("reshape", {"x": a}, shape=[size])}, lambda v: v[a]),
        ({id: node("slice", {"x": a}, index="::-1")}, lambda v: v[a][::-1]),
        ({id: node("constant", value=table.tolist())}, lambda v: table),
        ({id: node("fill", shape=[size], value=0, dtype="int32")}, lambda v: table * 0),
        ({id: node("scan", {"x": a})}, lambda v: np.cumsum(v[a], dtype=np.int32)),
        ({id: node("sort", {"x": a})}, lambda v: np.sort(v[a])),
        ({id: node("kernel", {"v": a}, source=IN_PLACE)}, lambda v: v[a] * 3 + 1),
        ({id: node("gather", {"x": a, "indices": table.tolist()})}, lambda v: v[a][table]),
        (
            {id: node("stencil", {"a": a, "b": b}, expression="a[-1] - b[1]", mode="wrap")},
            lambda v: np.roll(v[a], 1) - np.roll(v[b], -1),
        ),
        (
            {id: node("scatter", {"x": a, "indices": table.tolist(), "values": b}, op="add")},
            lambda v: (np.add.at(sums := v[a].copy(), table, v[b]), sums)[1],
        ),
        (
            {f"{id}r": node("reduce", {"x": b}, op="max"), id: formula("a - m", a=a, m=f"{id}r")},
            lambda v: v[a] - v[b].max(),
        ),
        (
            kept
            | {f"{id}n": node("shape", {"x": f"{id}c"}), id: formula("a + n", a=a, n=f"{id}n")},
            lambda v: v[a] + np.count_nonzero(v[a] % 3 == 0),
        ),
    ]
    return random.choice(choices)


def nested(random, id, wires, size, depth):
    names = [f"x{number}" for number in range(random.randint(1, 3))]
    inner, count = grow(random, names, size, depth + 1), random.choice([1, 2, 3])
    sources, end = {name: random.choice(wires) for name in names}, random.choice(list(inner.ends))
    end, until = "extra" if end == "done" else end, random.choice([None, None, "done"])
    nodes = {
        f"{id}l": node("repeat", sources, graph=data(**inner.nodes), count=count, until=until),
        id: formula("a + p", a=f"{id}l.{end}", p=f"{id}l.passes"),
    }

    def twin(values):
        last = inner.play({name: values[wire] for name, wire in sources.items()}, count, until)
        return last[end] + last["passes"]

    return nodes, twin


def grow(random, names, size, depth=0):
    nodes, steps, wires = {name: node("input") for name in names}, {}, list(names)
    nodes["s"] = node("step")
    for number in range(random.randint(0, 5)):
        id, (a, b) = f"n{number}", random.choices(wires, k=2)
        if depth < 2 and random.random() < 0.15:
            added, steps[id] = nested(random, id, wires, size, depth)
        else:
            added, steps[id] = simple(random, id, a, b, size)
        nodes |= added
        wires.append(id)
    feeds = {name: f"next_{name}" for name in names if random.random() < 0.8}
    ends = {end: random.choice(wires[-4:]) for end in [*feeds.values(), "extra"]}
    nodes["top"] = node("reduce", {"x": (watched := random.choice(wires))}, op="max")
    nodes["flag"] = formula("t % 4 == 0", t="top")
    steps["flag"], ends["done"] = lambda v: v[watched].max() % 4 == 0, "flag"
    fed = {end: name for name, end in feeds.items()}
    nodes |= {end: output(wire, feeds=fed.get(end)) for end, wire in ends.items()}
    return Body(nodes, steps, ends, feeds)


@np.errstate(over="ignore")
def check_seed(seed):
    random = Random(seed)
    size, count = random.choice([1, 5, 70]), random.choice([1, 2, 3, 4, 7])
    names = [f"x{number}" for number in range(random.randint(1, 3))]
    body, until = grow(random, names, size), random.choice([None, "done"])
    generator = np.random.default_rng(seed)
    starts = [{n: generator.integers(-9, 9, size, np.int32) for n in names} for _ in range(2)]
    ends = [end for end in body.ends if end != "done"]
    read = random.sample([*ends, "passes"], random.randint(1, len(ends) + 1))
    inner = data(**body.nodes)
    looped = data(
        **{name: node("input") for name in names},
        loop=node("repeat", {name: name for name in names}, graph=inner, count=count, until=until),
        **{end: output(f"loop.{end}") for end in read},
    )
    fuse, cache = random.random() < 0.7, random.random() < 0.4
    repeating, playing = (kw.Session(kw.Graph.from_dict(it), cache) for it in (looped, inner))
    for start in [*starts, starts[0]]:
        uploads = {name: kw.upload(array) for name, array in start.items()}
        expected = body.play(start, count, until)
        assert_agree("repeat", repeating.run(uploads, fuse=fuse), {n: expected[n] for n in read})
        result, more = playing.run(uploads, steps=count, fuse=fuse), random.choice([1, 3])
        later = playing.step(uploads, steps=more, fuse=fuse)
        for name, got, passes in [("played", result, count), ("played on", later, count + more)]:
            expected = body.play(start, passes)
            assert_agree(name, got, {end: expected[end] for end in ends})
        assert_agree("inputs", {name: it.numpy() for name, it in uploads.items()}, start)


if __name__ == "__main__":
    sys.exit(main(check_seed, *map(int, sys.argv[1:])))
