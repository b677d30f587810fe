"""Graphs over Dask arrays, for data that is larger than the GPU's memory.

One trial on a small tile tells how far the chunks must overlap (`api/tiling`). Each chunk with its
halo is then one run of the graph in a worker process, and the halo is trimmed from the results.
"""

import secrets
from collections.abc import Collection, Mapping
from functools import partial
from itertools import count, islice
from os import PathLike
from typing import Any

import numpy as np

from .api import tiling
from .api.graph import Graph, load
from .api.upstream import check_names, upstream_of
from .api.worker import call_shared
from .arguments import as_names, by_name
from .dtypes import Array, Warn, describe, has_mask, report_gaps, unmasked
from .errors import GraphError, naming, warn_caller
from .files import Loaded
from .graph import Document, Node, overridden
from .intake import Request, has_channels, levels_of, needs_levels, pick, receive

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
    inputs, outputs = by_name(inputs, "inputs"), as_names(outputs, "outputs")
    graph = graph if isinstance(graph, Graph) else load(graph)
    whole = overridden(graph.document, by_name(params, "params"))
    check_names(whole, inputs, outputs)
    document = upstream_of(whole, [*(outputs or whole.of_type("output")), *inputs])
    arrays, channels_of = {}, {}
    for name, value in inputs.items():
        arrays[name], channels_of[name] = _tiled(name, document.nodes[name], value)
    cut = _cut_axes(arrays, channels_of)
    trial = {name: Loaded(_trial(array, cut), channels_of[name]) for name, array in arrays.items()}
    # As a task, since on a cluster only the workers need a GPU.
    found = dask.delayed(partial(call_shared, tiling.plan_tiles, document, trial, cut))().compute()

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
    run = partial(_run, secrets.token_hex(), document, channels_of)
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


def _tiled(name: str, node: Node, value: Any) -> tuple[Any, bool]:
    """What is given to a node as a Dask array, and whether that has channels."""
    request = Request.of(node.type, node.params)

    def warn(message: str) -> None:
        warn_caller(f"{name}: {message}")

    with naming(name):
        if _is_sliceable(value):
            # Of the two, only `from_array` keeps a mask.
            lazy = da.from_array(value) if isinstance(value, np.ndarray) else da.asarray(value)
            array = _settled(lazy, request, warn)
            # A thin tile of a volume would look like a colour picture.
            channels = request.picture and has_channels(array.shape)
        else:
            whole = receive(value, request)
            array, channels = da.from_array(whole.array), whole.channels
            for message in whole.warnings:
                warn(message)
    marked = None if request.picture else node.params.get("channels")
    return array, channels if marked is None else bool(marked)


def _is_sliceable(value: Any) -> bool:
    """Whether it is an array that may be too large to take in whole, such as a memory map."""
    dtype = getattr(value, "dtype", None)
    return isinstance(dtype, np.dtype) and hasattr(value, "__getitem__") and not dtype.hasobject


def _settled(array: Any, request: Request, warn: Warn) -> Any:
    """The array with what the door decides from all of the values decided, so that tiles agree.

    A dark tile would look like a picture of fewer bits, and one with no gaps would stay integers.
    """
    if array.dtype.names:
        column = request.params.get("column")
        meta = pick(np.empty((0,) * array.ndim, array.dtype), column, warn)
        array = array.map_blocks(pick, column, lambda _: None, meta=meta)
    is_masked = has_mask(array._meta) and not array.dtype.names
    gaps = int(da.ma.getmaskarray(array).sum().compute()) if is_masked else 0
    if request.picture and array.dtype.kind in "iu" and array.size:
        ends = dask.compute(array.min(), array.max()) if needs_levels(array.dtype) else ()
        levels = levels_of(array.dtype, *ends)
        if levels.warning:
            warn(levels.warning)
        array = array.map_blocks(levels.apply, gaps > 0)
    if gaps:
        report_gaps(gaps, request.dtype, warn)
        array = array.astype(np.result_type(array.dtype, np.float32))
    if is_masked:
        array = array.map_blocks(unmasked, meta=np.empty((0,) * array.ndim, array.dtype))
    return array


def _cut_axes(arrays: Mapping[str, Any], channels_of: Mapping[str, bool]) -> dict[int, int]:
    """The length of each axis on which the first input has several chunks; else of its first."""
    if not arrays:
        raise GraphError("map_graph needs at least one array in `inputs`.")
    name, first = next(iter(arrays.items()))
    space = first.shape[: first.ndim - channels_of[name]]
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


def _run(key: str, document: Document, channels_of: Mapping[str, bool], *blocks: Array) -> Any:
    tiles = {
        name: Loaded(block, channels_of[name])
        for name, block in zip(channels_of, blocks, strict=True)
    }
    outputs, messages = call_shared(tiling.run_tile, key, document, tiles)
    for message in messages:
        warn_caller(f"in a tile, {message}")
    return outputs


def _output(name: str, results: Mapping[str, Array]) -> Array:
    return results[name]


def __dir__() -> list[str]:
    return __all__
