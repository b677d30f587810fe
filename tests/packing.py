"""Packing arrays of any size, on any device."""

from contextlib import contextmanager
from importlib import import_module
from unittest.mock import patch

from kernelwire.ir import packing


@contextmanager
def always_packed():
    with (
        patch.multiple(packing, LEAST_VALUES=1, LEAST_ON_SOFTWARE=1),
        patch.object(import_module("kernelwire.kernel.evaluate"), "WIDE_SIZE", 2),
    ):
        yield
