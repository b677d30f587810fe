"""Random reductions, broadcasts and rearrangements, which row fusion must not change.

The rewrite is forced at small sizes, with the layouts of a card for odd seeds, and held against the
same graph without it.

    python -m tests.random_graphs.rows FIRST COUNT
"""

import sys
from contextlib import contextmanager
from dataclasses import replace
from random import Random
from unittest.mock import patch

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device
from kernelwire.plan import row_layout, rows

from .generator import main, sample

SIZES = [1, 2, 3, 4, 5, 8, 16, 20, 33, 64, 130]
REDUCTIONS = ["sum", "sum", "mean", "std", "max", "min", "argmin", "any", "nansum", "nanmax"]
PAIRS = [np.add, np.subtract, np.multiply, np.maximum, lambda a, b: np.where(a > b, a, 0)]
PAIRS += [lambda a, b: (a - b) ** 2]


@contextmanager
def always_fused():
    with (
        patch.object(rows, "LEAST_SIZE", 0),
        patch.multiple(row_layout, MANY_ROWS=4, MANY_COLUMNS=4, BUSY=64),
    ):
        yield


def stepped(random, values):
    """One more value, made from the last few."""
    x, kind = random.choice(values[-3:]), random.random()
    axis = random.choice([-1, -1, random.randrange(x.ndim)]) if x.ndim else None
    if kind < 0.4 and x.ndim:
        keepdims = random.random() < 0.7
        return getattr(np, random.choice(REDUCTIONS))(x, axis=axis, keepdims=keepdims) * 1
    if kind < 0.55 and x.ndim:
        return random.choice([np.flip(x, axis), np.roll(x, 1, axis), x.T, x[..., :1], x[..., None]])
    fitting = [
        other
        for other in values
        if all(
            a == b or 1 in (a, b) for a, b in zip(x.shape[::-1], other.shape[::-1], strict=False)
        )
        and np.prod(np.broadcast_shapes(x.shape, other.shape)) < 2**17
    ]
    return random.choice(PAIRS)(x, random.choice(fitting))


def check_seed(seed):
    """Gives the kernels that it ran."""
    random = Random(seed)
    shape = [random.choice(SIZES) for _ in range(random.choice([2, 3, 3]))]
    shape[0] = max(min(shape[0], 2**14 // int(np.prod(shape[1:]))), 2)
    dtype = random.choice(["float32", "float32", "int32"])
    shapes = ([size if random.random() < 0.8 else 1 for size in shape] for _ in "ab")
    given = {name: sample(random, one, dtype) for name, one in zip("ab", shapes, strict=True)}

    def program(a, b):
        steps, values = Random(seed), [a, b, a - b]
        for _ in range(steps.randint(3, 9)):
            values.append(stepped(steps, values))
        return values[-1], *steps.sample(values[2:-1], steps.randint(0, 2))

    graph = kw.jit(program).graph(*given.values())
    with patch.object(rows, "LEAST_SIZE", 2**62):
        expected = graph.run(given)
    limits = replace(device().limits, software=device().limits.software and seed % 2 == 0)
    with always_fused(), patch.object(device(), "limits", limits):
        found = graph.run(given)
    for name, array in expected.items():
        np.testing.assert_allclose(found[name], array, rtol=1e-6, atol=1e-6, strict=True)
    return {launch.kernel for launch in found.launches}


if __name__ == "__main__":
    sys.exit(main(check_seed, *map(int, sys.argv[1:])))
