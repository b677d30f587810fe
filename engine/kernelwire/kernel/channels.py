"""A channel axis that is not the marked last one, as in a microscope's Z×C×Y×X stack.

Nodes treat it like any other axis, so a filter would blend the channels. To warn of that, the
axis is remembered from the file and handed from each node's inputs to its outputs. It is counted
from the end, which keeps it in place when a plane is taken or the planes are projected.
"""

from collections.abc import Iterable
from dataclasses import replace

from ..ir.buffer import Buffer
from .trace import warn


def inherited(output: Buffer, inputs: Iterable[object]) -> Buffer:
    """`output` with the channel axis of the first input whose channels it still has."""
    for source in inputs:
        if isinstance(source, Buffer) and (axis := source.channel_axis) is not None:
            if output.ndim < -axis or output.shape[axis] != source.shape[axis]:
                continue
            # If an axis is gone and the one before the channels is as long, it may be either.
            before = source.shape[:axis][-1:] if output.ndim < source.ndim else ()
            if output.channels == source.channels and before != (source.shape[axis],):
                return replace(output, channel_axis=axis)
    return output


def warn_across_channels(x: object, axes: Iterable[int]) -> None:
    """For a node that combines the neighbours of each element of `x` along these axes."""
    if not isinstance(x, Buffer) or x.channel_axis is None:
        return
    if (axis := x.ndim + x.channel_axis) in axes:
        warn(
            f"it runs across axis {axis}, which holds the {x.shape[axis]} channels of a file. "
            "Set channels_last where the file is read, or leave that axis out."
        )
