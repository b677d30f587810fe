from itertools import product
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    UINT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Range,
    each,
    node,
    single,
)

from ..buffer.random import Word
from ..buffer.shapes import Sizes
from .numbers import Finite, number, numbers

MOST_OCTAVES = 12
NOISE = Kernel("picture/noise.comp").using(most_octaves=MOST_OCTAVES)

Kind: TypeAlias = Literal["gradient", "cells"]
Octaves: TypeAlias = Annotated[int, Field(ge=1, le=MOST_OCTAVES)]


def _random_at(points: Array, key: int) -> Array:
    keys = key * np.array([0x9E3779B9, 0x85EBCA6B, 0xC2B2AE35], object) % 2**32
    v = (points.astype(np.uint32) + keys.astype(np.uint32)) * 1664525 + 1013904223
    for shifts in (True, False):
        for axis in range(3):
            v[:, axis] += v[:, axis - 2] * v[:, axis - 1]
        v = v ^ v >> 16 if shifts else v
    return np.asarray((v >> 8) / 2**24)


def _octave(kind: Kind, cells: Array, within: Array, key: int) -> Array:
    if kind == "cells":
        others = np.array(list(product((-1, 0, 1), repeat=3)))
        away = [other + _random_at(cells + other, key) - within for other in others]
        return np.asarray(np.linalg.norm(away, axis=-1).min(axis=0, initial=1))
    fade = within**3 * (within * (within * 6 - 15) + 10)
    total = np.full(len(cells), 0.5)
    for corner in np.array(list(product((0, 1), repeat=3))):
        rise = ((2 * _random_at(cells + corner, key) - 1) * (within - corner)).sum(axis=-1)
        total += np.where(corner, fade, 1 - fade).prod(axis=-1) * rise
    return total


def reference(
    shape: Sizes, kind: Kind, scale: float, octaves: int, roughness: float, **moves: Any
) -> Array:
    full = (1, 1, 1, *shape)[-3:]
    centres = np.indices(full, np.float32).reshape(3, -1)[::-1].T + np.float32(0.5)
    centres[:, 2] *= full[0] > 1
    moved = np.array([*moves["offset"][::-1], moves["time"]], np.float32)
    points = centres * np.float32(1 / max(*full, 1)) * np.float32(scale) + moved
    weights, total = roughness ** np.arange(octaves), np.zeros(len(points))
    for done, weight in enumerate(weights):
        cells, within = np.divmod((points * 2**done + np.float32(0.375)).astype(np.float64), 1)
        total += weight * _octave(kind, cells.astype(np.int64), within, moves["seed"] * 16 + done)
    return np.asarray((total / weights.sum()).clip(0, 1).reshape(shape), np.float32)


@node(
    reference=reference,
    examples=[{"shape": [9, 17]}, {"shape": [3, 5, 7], "kind": "cells", "octaves": 2, "seed": 5}],
)
def noise(
    shape: Sizes = (256, 256),
    kind: Kind = "gradient",
    scale: Annotated[Finite | Buffer, Range(1, 32)] = 6.0,
    octaves: Annotated[Octaves | Buffer, Range(1, 8)] = 4,
    roughness: Annotated[Annotated[float, Field(ge=0, le=2)] | Buffer, Range(0, 1)] = 0.5,
    offset: tuple[Finite, Finite] | Buffer = (0.0, 0.0),
    time: Annotated[Finite | Buffer, Range(0, 10)] = 0.0,
    seed: Word | Buffer = 0,
) -> Buffer:
    """Smooth fractal noise from 0 to 1, for clouds, terrain and textures.

    A larger shape shows the same pattern more finely.

    Args:
        shape: The size of 1 to 3 axes, such as [height, width].
        kind: gradient is Perlin's rolling noise. cells is Worley's: the distance to the nearest of
            scattered points.
        scale: How many of the largest features lie along the longest axis.
        octaves: How many layers are added, each twice as fine as the last.
        roughness: The strength of each layer, as a part of the one before.
        offset: How far down and across the pattern the picture starts, in features.
        time: Moves through the pattern's third axis. Wire a clock to it to make the noise churn.
        seed: Picks the pattern.
    """
    if not 1 <= len(shape) <= 3:
        raise NodeError(f"noise has 1 to 3 axes, and shape has {len(shape)}.")
    if (start := numbers(offset)).size != 2:
        raise NodeError(f"offset must be two numbers, not {start.describe()}.")
    form = Form(shape, FLOAT32)
    given = {"scale": scale, "octaves": octaves, "roughness": roughness, "time": time}
    terms = {name: number(name, value) for name, value in given.items()}
    terms |= {"offset": start, "seed": single("seed", seed, UINT32)}
    (out,) = NOISE.using(kind=kind)(
        each(form, work=MOST_OCTAVES * (27 if kind == "cells" else 8)),
        **{name: Fused(value, reuse=form.size) for name, value in terms.items()},
        size=(*shape[::-1], 1, 1)[:3],
        pitch=1 / max(*shape, 1),
        result=New(form, fused=True),
    )
    return out
