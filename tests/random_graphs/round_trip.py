"""Graphs to Python and back: `python -m tests.random_graphs.round_trip [COUNT] [PROCESSES]`.

It takes every example and COUNT random graphs, 500 unless given.
"""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import kernelwire as kw
from kernelwire.api.examples import examples
from tests.random_graphs.generator import Grown, same


def main_of(graph):
    names = {}
    exec(compile(graph.to_python(), "source.py", "exec"), names)
    return names["main"]


def same_but_for_order(a, b):
    """Atomic sums of floats, as in `splat`, round differently from one run to the next."""
    if a.dtype.names:
        return all(same_but_for_order(a[name], b[name]) for name in a.dtype.names)
    return same(a, b) or (a.dtype == b.dtype == np.float32 and np.allclose(a, b, 1e-5, 1e-5))


def assert_comes_back(graph, inputs, agree=same):
    """Both the function and the graph that it becomes give this graph's results."""
    expected, main = graph.run(inputs, write=False), main_of(graph)
    back = kw.Graph.from_dict(main.graph(**inputs).to_dict())
    for way, result in ("called", main(**inputs)), ("as a graph", back.run(inputs, write=False)):
        assert len(result) == len(expected)
        for name, array in expected.items():
            found = np.asarray(result[name])
            assert found.shape == array.shape, f"{way}: {name} is {found.shape}, not {array.shape}"
            assert agree(found, array), f"{way}: {name} is {found!r}, not {array!r}"


def check(case):
    """An example by its name, or a random graph by its seed."""
    if isinstance(case, str):
        assert_comes_back(kw.load(case), {}, same_but_for_order)
        return
    grown = Grown(case)
    for _ in range(grown.random.randint(2, 8)):
        grown.grow()
    assert_comes_back(grown.graph(list(grown.values)[-3:]), grown.arrays)


def failure(case):
    try:
        check(case)
    except Exception as error:
        return f"{case}: {type(error).__name__}: {' '.join(str(error).split())[:500]}"
    return None


def main(count=500, processes=None):
    cases, spawn = [*examples(), *range(count)], multiprocessing.get_context("spawn")
    failures = 0
    with ProcessPoolExecutor(processes or os.cpu_count(), spawn) as pool:
        for text in filter(None, pool.map(failure, cases)):
            failures += 1
            print(text, flush=True)
    print(f"{len(cases) - failures:,} of {len(cases):,} graphs come back with the same results.")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
