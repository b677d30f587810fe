"""What the site gives a Shadertoy shader: a canvas, channels, the clock and the mouse."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...dtypes import FLOAT32, Array, Shape
from ...kernel import Buffer, Operand, Term, apply, constant, evaluate, strided, term, warn
from ...kernel.live import from_live, live_clock
from ...kernel.trace import current
from ...live import Moment
from ..languages.shadertoy import CHANNELS, OUTPUT
from ..text.interface import Interface
from .elements import elements_of
from .options import Output

CANVAS = (360, 640)
# The uniforms that follow the clock and the mouse, unless they are set.
LIVE = {"iTime": "clock", "iTimeDelta": "clock", "iFrame": "clock", "iMouse": "mouse"}


def site_arguments(
    interface: Interface,
    inputs: Mapping[str, Operand],
    uniforms: Mapping[str, Any],
    outputs: Mapping[str, Output],
) -> tuple[dict[str, Operand], dict[str, Any], dict[str, Output]]:
    """The node's inputs, uniforms and outputs, with all that the site would add."""
    flat = [port.name for port in interface.inputs if port.type.name == "sampler2D"]
    given = {name: evaluate(value) for name, value in inputs.items()}
    # One number, as a feedback wire starts with, stands for a whole canvas of it.
    pictures = {name: value for name, value in given.items() if value.shape or name not in flat}
    if OUTPUT not in outputs and pictures.keys().isdisjoint(flat):
        covered = current().frame.dispatch.size or ()
        outputs = {**outputs, OUTPUT: Output(shape=tuple(covered[::-1]) or CANVAS)}
    elif OUTPUT not in outputs:
        outputs = {**outputs, OUTPUT: Output(like=min(pictures.keys() & flat))}
    elif (like := outputs[OUTPUT].like) in flat and like not in pictures:
        outputs = {**outputs, OUTPUT: Output(shape=CANVAS)}
    elements = elements_of(interface, pictures, outputs, None)
    canvas = elements[OUTPUT].space
    channels: dict[str, Operand] = dict(given)
    for name in flat:
        if name in pictures:
            channels[name] = _upside_down(pictures[name], elements[name].space[0])
        elif name in given or name in CHANNELS:
            if name not in given:
                warn(f"nothing is wired to {name}, so it is black.")
            level = term(given.get(name, 0.0), FLOAT32)
            channels[name] = strided(level, (*canvas, 4), (0, 0, 0), channels=True)
    sizes = {name: elements[name].space if name in pictures else canvas for name in channels}
    lanes = {own.name: own.type.cell[0] for own in interface.uniforms if own.type.cell}
    makers = _uniforms(canvas, sizes, lanes)
    unset = (own for own in interface.uniforms if uniforms.get(own.name) is None)
    supplied = {own.name: makers[own.name]() for own in unset if own.name in makers}
    return channels, {**uniforms, **supplied}, dict(outputs)


def _upside_down(picture: Buffer, rows: int) -> Operand:
    if rows < 2:
        return picture
    steps = [int(np.prod(picture.shape[axis + 1 :])) for axis in range(len(picture.shape))]
    last_row = (rows - 1) * steps[0]
    return strided(picture, picture.shape, (-steps[0], *steps[1:]), last_row, picture.channels)


def _uniforms(
    canvas: Shape, sizes: Mapping[str, Shape], lanes: Mapping[str, int]
) -> dict[str, Callable[[], Any]]:
    """Each is made only if the shader has it, since asking for the clock makes a node live.

    A shader that declares a vector itself may give it fewer `lanes` than the site does.
    """

    def resolution(space: Shape) -> list[int]:
        return [*space[::-1], 1, 1][:3]

    def from_clock(name: str, function: Callable[[Term], Operand]) -> Buffer:
        return evaluate(function(term(getattr(live_clock(), name))))

    return {
        "iResolution": lambda: resolution(canvas)[: lanes.get("iResolution")],
        "iTime": lambda: live_clock().time,
        "iTimeDelta": lambda: live_clock().dt,
        "iFrameRate": lambda: from_clock("dt", lambda dt: 1 / apply("maximum", dt, 1e-3)),
        "iFrame": lambda: live_clock().frame,
        "iMouse": lambda: from_live(
            "mouse", lambda now: _mouse(now, canvas)[: lanes.get("iMouse")]
        ),
        "iDate": lambda: from_clock("time", _date),
        "iSampleRate": lambda: 44100,
        "iChannelTime": lambda: from_clock("time", lambda time: strided(time, (4,), (0,))),
        "iChannelResolution": lambda: [resolution(sizes.get(name, (0, 0))) for name in CHANNELS],
    }


def _date(time: Term) -> Operand:
    """That many seconds into the year 2000, so that a run gives the same result on any day."""
    day, seconds = np.array([[2000, 0, 1, 0], [0, 0, 0, 1]], FLOAT32)
    return time * constant(seconds) + constant(day)


def _mouse(now: Moment, canvas: Shape) -> Array:
    """Where the button last was down, then where it went down, in pixels from the bottom left.

    z is negative once the button is up, and w after the frame of the click.
    """
    if now.drag is None or now.click is None:
        return np.zeros(4, FLOAT32)
    height, width = canvas
    places = [(x * width, (1 - y) * height) for x, y in (now.drag, now.click)]
    signs = (1, 1, 1 if now.shared.down else -1, 1 if now.clicked else -1)
    return np.array(np.ravel(places) * signs, FLOAT32)
