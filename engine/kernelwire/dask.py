"""Graphs over Dask arrays, for data that is larger than the GPU's memory."""

import secrets
from collections.abc import Collection, Mapping
from functools import partial
from itertools import count, islice
from os import PathLike
from typing import Any

import numpy as np

from .api import tiling
from .api.graph import Graph, load
from .api.needed import check_names, needed
from .api.worker import call_shared
from .dtypes import Array, describe, has_mask, unmasked
from .errors import GraphError, warn_caller
from .files import Loaded
from .graph import Document, Node, overridden
from .intake import Request, has_channels, levels_of, needs_levels, pick, receive
from .kernel import Buffer

try:
    import dask
    import dask.array as da
except ImportError:
    raise ImportError("kernelwire.dask needs Dask: pip install 'kernelwire[dask]'.") from None

__all__ = ["map_graph"]

# Of the tile that is tried first, whose later axes are each one longer. No picture has so many
# channels.
_TRIAL_LENGTH = 7


def map_graph(
    graph: Graph | str | PathLike[str],
    inputs: Mapping[str, Any],
    params: Mapping[str, Any] | None = None,
    *,
    outputs: Collection[str] | None = None,
) -> dict[str, Any]:
    """Each output of the graph as a lazy Dask array, equal to its result on the whole `inputs`.

    `inputs` are Dask arrays that agree on the axes which are cut into chunks. Chunks overlap by as
    much as the graph's filters reach. A graph that cannot be tiled raises a GraphError that names
    the node. `params` are as in `Graph.run`, and `outputs` chooses some of the outputs.
    """
    whole = overridden((graph if isinstance(graph, Graph) else load(graph)).document, params or {})
    check_names(whole, inputs, outputs or ())
    document = needed(whole, [*(outputs or whole.of_type("output")), *inputs])
    arrays, marks = {}, {}
    for name, value in inputs.items():
        arrays[name], marks[name] = _settled(name, document.nodes[name], value)
    cut = _cut_axes(arrays, marks)
    trial = {name: Loaded(_trial(array, cut), marks[name]) for name, array in arrays.items()}
    # As a task, since on a cluster only the workers need a GPU.
    found = dask.delayed(partial(call_shared, tiling.survey, document, trial, cut))().compute()

    rank = max(cut) + 1
    depth = {axis: found.depth.get(axis, 0) for axis in range(rank)}
    chunks = dict(enumerate(next(iter(arrays.values())).chunks[:rank]))
    for axis, length in cut.items():
        if depth[axis] >= length:
            chunks[axis], depth[axis] = (length,), 0
    # With nothing added at the array's own ends, each filter treats them by its own mode.
    boundary = {axis: "periodic" if axis in found.periodic else "none" for axis in depth}
    operands: list[Any] = []
    axes, others = tuple(range(rank)), count(rank)
    for array in arrays.values():
        rest = dict.fromkeys(range(rank, array.ndim), -1)
        padded = da.overlap.overlap(array.rechunk(chunks | rest), depth, boundary)
        operands += [padded, (*axes, *islice(others, len(rest)))]
    run = partial(_run, secrets.token_hex(), document, marks)
    results = da.blockwise(
        run, axes, *operands, concatenate=True, meta=np.empty((0,) * rank, object)
    )
    mapped = {name: da.from_array(value) for name, value in found.fixed.items()}
    for name in found.forms.keys() - mapped.keys():
        form = found.forms[name]
        tiles = da.blockwise(
            partial(_output, name),
            tuple(range(form.ndim)),
            results,
            axes,
            new_axes=dict(enumerate(form.shape[rank:], rank)),
            meta=np.empty((0,) * form.ndim, form.dtype),
        )
        mapped[name] = da.overlap.trim_internal(tiles, depth, boundary)
    return dict(sorted(mapped.items()))


def _settled(name: str, node: Node, value: Any) -> tuple[Any, bool]:
    """A Dask array, and whether it has channels.

    What the door decides from all of an array is decided here, so that the tiles agree: a thin tile
    of a volume looks like a colour picture, and a dark one like a picture of fewer bits.
    """
    request = Request.of(node.type, node.params)
    marked = node.params.get("channels") if node.type == "input" else None
    if not hasattr(value, "dtype") or isinstance(value, Buffer):
        whole = receive(value, request._replace(exact=True))
        for message in whole.warnings:
            warn_caller(f"{name}: {message}")
        return da.from_array(whole.array), whole.channels if marked is None else bool(marked)
    array = da.from_array(value) if isinstance(value, np.ndarray) else da.asarray(value)
    if array.dtype.names and node.params.get("column"):
        array = array.map_blocks(pick, node.params["column"], warn_caller)
    is_masked = has_mask(array._meta) and not array.dtype.names
    gaps = is_masked and bool(da.ma.getmaskarray(array).any().compute())
    if request.picture and array.dtype.kind in "iu" and array.size:
        ends = dask.compute(array.min(), array.max()) if needs_levels(array.dtype) else ()
        levels = levels_of(array.dtype, *ends)
        if levels.warning:
            warn_caller(f"{name}: {levels.warning}")
        array = array.map_blocks(levels.apply, gaps)
    if gaps:
        unmasked(np.ma.masked_all(1), request.dtype, lambda text: warn_caller(f"{name}: {text}"))
    if is_masked:
        dtype = np.result_type(array.dtype, np.float32) if gaps else array.dtype
        meta = np.empty((0,) * array.ndim, dtype)
        array = array.astype(dtype).map_blocks(unmasked, meta=meta)
    return array, has_channels(array.shape) if request.picture else bool(marked)


def _cut_axes(arrays: Mapping[str, Any], marks: Mapping[str, bool]) -> dict[int, int]:
    """The length of each axis on which the first input has several chunks; else of its first."""
    if not arrays:
        raise GraphError("map_graph needs at least one array in `inputs`.")
    name, first = next(iter(arrays.items()))
    space = first.shape[: first.ndim - marks[name]]
    if not space or not all(length > 0 for length in first.shape):
        raise GraphError(f"an array of the shape {first.shape} cannot be cut into tiles.", name)
    cut = {axis: length for axis, length in enumerate(space) if first.numblocks[axis] > 1}
    cut = cut or {0: space[0]}
    for other, array in arrays.items():
        if array.shape[: max(cut) + 1] != space[: max(cut) + 1]:
            shapes = f"{describe(array.shape)}, and {name} is {describe(first.shape)}"
            raise GraphError(f"it is {shapes}. Tiles must cover both alike.", other)
    return cut


def _trial(array: Any, cut: Mapping[int, int]) -> Array:
    shape = [_TRIAL_LENGTH + axis if axis in cut else n for axis, n in enumerate(array.shape)]
    return np.ones(shape, array.dtype)


def _run(key: str, document: Document, marks: Mapping[str, bool], *blocks: Array) -> Any:
    tiles = {name: Loaded(block, marks[name]) for name, block in zip(marks, blocks, strict=True)}
    outputs, messages = call_shared(tiling.run_tile, key, document, tiles)
    for message in messages:
        warn_caller(f"in a tile, {message}")
    return outputs


def _output(name: str, results: Mapping[str, Array]) -> Array:
    return results[name]
