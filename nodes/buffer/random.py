from math import prod
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.kernel import (
    FLOAT32,
    UINT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    ceil_div,
    cover,
    govern,
    node,
    single,
)

from .shapes import Sizes

RANDOM = Kernel("buffer/random.comp")

Distribution: TypeAlias = Literal["uniform", "normal", "bits"]
Word: TypeAlias = Annotated[int, Field(ge=0, lt=2**32)]


def reference(shape: Sizes, seed: int, stream: int, distribution: Distribution) -> Array:
    a: Array = np.arange(ceil_div(prod(shape), 4), dtype=np.uint64)
    b, c, d = 0 * a, 0 * a + stream, 0 * a
    for done in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b = (second >> 32) ^ b ^ (seed + done * 0x9E3779B9) % 2**32, second % 2**32
        c, d = (first >> 32) ^ d ^ (done * 0xBB67AE85) % 2**32, first % 2**32
    values: Array = np.stack([a, b, c, d], axis=1).astype(np.uint32).reshape(-1, 2)
    if distribution != "bits":
        values = (values >> 8) / 2**24
    if distribution == "normal":
        points = np.sqrt(-2 * np.log(1 - values[:, 0])) * np.exp(2j * np.pi * values[:, 1])
        values = points.view(np.float64)
    kept = values.ravel()[: prod(shape)].reshape(shape)
    return kept if distribution == "bits" else kept.astype(np.float32)


@node(
    reference=reference,
    examples=[
        {"shape": [257]},
        {"shape": [9, 17], "seed": 7, "distribution": "normal"},
        {"shape": [6], "seed": 2**32 - 1, "stream": 3, "distribution": "bits"},
    ],
)
def random(
    shape: Sizes = (256, 256),
    seed: Word | Buffer = 0,
    stream: Word | Buffer = 0,
    distribution: Distribution = "uniform",
) -> Buffer:
    """Random numbers that repeat from run to run, from Philox4x32-10.

    Block i, which is elements 4i to 4i + 3, has the counter (i, 0, stream, 0) and the key
    (seed, 0). So a longer array starts with the numbers of a shorter one.

    Args:
        shape: The size of each axis.
        seed: Picks the sequence.
        stream: Picks one of the seed's independent sequences. Wire `step` to it for new numbers
            on each pass of a loop.
        distribution: uniform is float32 from 0 up to but not including 1, from the top 24 bits;
            normal has mean 0 and deviation 1, by Box-Muller on pairs of those; bits is uint32.
    """
    keys = {"seed": single("seed", seed, UINT32), "stream": single("stream", stream, UINT32)}
    form = Form(shape, UINT32 if distribution == "bits" else FLOAT32)
    (out,) = RANDOM.using(distribution=distribution)(
        govern(form, cover(form.size, per_thread=4), work=10),
        **{name: Fused(key, reuse=form.size) for name, key in keys.items()},
        numbers=New(form, fused=True),
    )
    return out
