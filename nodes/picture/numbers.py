"""Uniform parameters as float32 terms, whether they are written in the graph or wired."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.kernel import Array, Buffer, Term, as_float32, from_parameter, is_wired, single

Finite: TypeAlias = Annotated[float, Field(gt=-3e38, lt=3e38)]


def _as_array(value: Any) -> Array:
    return np.array(value, np.float32)


def numbers(value: Any) -> Term:
    given: Buffer = value if is_wired(value) else from_parameter(_as_array, value)
    return as_float32(given)


def number(name: str, value: float | Buffer) -> Term:
    return single(name, numbers(value))
