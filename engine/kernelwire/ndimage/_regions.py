"""Labelling regions, and their statistics."""

from typing import Any

import numpy as np

from ..frontend.arithmetic import truth
from ..frontend.array import TracedArray, array_of, static
from ..frontend.indexing import positions
from ..frontend.steps import node, outputs
from ..frontend.values import refusal
from ._calls import plain, scipy_function
from ._morphology import generate_binary_structure


@scipy_function
def label(input: Any, structure: Any = None, output: Any = None) -> tuple[Any, Any]:
    """Number the connected regions that are not zero, and count them."""
    connectivity = 1
    if structure is not None:
        given = np.asarray(static(structure, "the structure"), bool)
        kinds = [generate_binary_structure(input.ndim, n + 1) for n in range(input.ndim)]
        matches = [np.array_equal(given, kind) for kind in kinds]
        if not any(matches):
            raise refusal("label takes a structure that `generate_binary_structure` gives.")
        connectivity += matches.index(True)
    found = outputs("label", {"x": plain(truth(input))}, {"connectivity": connectivity})
    return TracedArray(found["out"]), TracedArray(found["count"])


class _Regions:
    """SciPy's `labels` and `index`: all values, all that have a label, or each label named."""

    def __init__(self, input: Any, labels: Any, index: Any) -> None:
        self.input, self.rows, self.index = input, None, None
        if labels is not None:
            labels = np.broadcast_arrays(labels, input)[0]
            self.rows = (labels > 0 if index is None else labels).astype(np.int32)
            self.index = array_of(1 if index is None else index).astype(np.int32)
            # Labels may be negative, and an index may name one that does not occur.
            least = np.minimum(self.rows.min(), self.index.min())
            self.rows, self.index = self.rows - least, self.index - least
            self.length = np.maximum(self.rows.max(), self.index.max()) + 1

    def table(self, ufunc: np.ufunc, values: Any, start: Any = 0.0) -> Any:
        """A row for each label, or one number."""
        if self.rows is None:
            return ufunc.reduce(values, None)
        first = array_of(start).value
        rows: Any = TracedArray(node("fill", {}, shape=[self.length.value], value=first))
        ufunc.at(rows, self.rows, values)
        return rows

    def means(self, values: Any) -> Any:
        counts = self.table(np.add, np.ones_like(values, np.int32), 0)
        return self.table(np.add, values * 1.0) / counts

    def named(self, table: Any) -> Any:
        return table if self.index is None else table[self.index]

    def extremes(self, ufunc: np.ufunc, start: Any) -> Any:
        counts = self.table(np.add, np.ones_like(self.input, np.int32), 0)
        return self.named(np.where(counts > 0, self.table(ufunc, self.input, start), 0))


@scipy_function
def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The sum of each region."""
    regions = _Regions(input, labels, index)
    return regions.named(regions.table(np.add, input * 1.0))


@scipy_function
def mean(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean of each region."""
    regions = _Regions(input, labels, index)
    return regions.named(regions.means(input))


@scipy_function
def variance(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The variance of each region."""
    regions = _Regions(input, labels, index)
    if regions.rows is None:
        return input.var()
    return regions.named(regions.means((input - regions.means(input)[regions.rows]) ** 2))


@scipy_function
def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The standard deviation of each region."""
    return np.sqrt(variance(input, labels, index))


@scipy_function
def minimum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The least value of each region."""
    return _Regions(input, labels, index).extremes(np.minimum, input.max())


@scipy_function
def maximum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The greatest value of each region."""
    return _Regions(input, labels, index).extremes(np.maximum, input.min())


@scipy_function
def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Each region's mean position, weighted by the input: a row for each, in an array."""
    regions, weights = _Regions(input, labels, index), input * 1.0
    moments = [
        regions.table(np.add, weights * positions(input.value, a)) for a in range(input.ndim)
    ]
    return regions.named(np.stack(moments, -1) / regions.table(np.add, weights)[..., None])
