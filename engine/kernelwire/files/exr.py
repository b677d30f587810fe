"""What an OpenEXR file means beyond its samples: parts, layers, channel names and windows.

A channel is called LAYER.NAME, or NAME in the unnamed layer, and a file may have several parts.
`key` chooses a part, a layer or one channel. Colours are stored multiplied by their alpha.
"""

from typing import Any

import numpy as np

from ..dtypes import Array
from ..errors import FileError, suggest
from .loaded import check_size, listing
from .pixels import weighted
from .samples import Warn

_PICTURES = ("RGBA", "RGB", "YA", "Y")
_REC_709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)


def read(source: Any, key: str | None, as_picture: bool, warn: Warn) -> Array:
    """H×W×C samples of what `key` names, else of the first part. A picture is only its colours."""
    part, chosen = _keyed(source, key, warn)
    spec = source.spec(part, 0)
    if spec.deep:
        raise FileError("it is a deep EXR, with a list of samples in each pixel. Flatten it.")
    names = {spec.channelnames[at]: at for at in chosen}
    colours = _colours(list(names))
    if as_picture and colours and len(colours) < len(names):
        others = [name for name in names if name not in colours]
        warn(f"the channels {listing(others)} were left out. Set key to read one, or a layer.")
        names = {name: names[name] for name in colours}
    elif as_picture and len(names) > 4:
        raise FileError(f"it has the channels {listing(list(names))}. Set key to one, or a layer.")
    elif len(names) > 1 and colours != list(names):
        warn(f"its channels are {listing(list(names))}, in that order.")
    check_size((spec.height, spec.width, spec.nchannels))
    # One type must hold every channel, and a half does not hold a depth or an id.
    types = {str(spec.channelformat(at)) for at in names.values()}
    pixels = source.read_image(part, 0, 0, spec.nchannels, min(types))
    if pixels is None or source.has_error:
        raise ValueError(source.geterror())
    if "uint" in types and len(types) > 1:
        # OpenImageIO scales integers to 0…1 when it converts them.
        pixels = pixels.astype(np.float64)
        for at in (at for at in names.values() if str(spec.channelformat(at)) == "uint"):
            pixels[..., at] = source.read_image(part, 0, at, at + 1, "uint")[..., 0]
    pixels = pixels[..., list(names.values())]
    if colours == list(names) and len(colours) in (2, 4):
        pixels = weighted(pixels, np.divide)
    if as_picture and not np.allclose(spec.get("chromaticities", _REC_709), _REC_709, atol=1e-3):
        warn("its primaries are not those of sRGB, and its colours were not converted.")
    return _framed(pixels, spec, as_picture, warn)


def _keyed(source: Any, key: str | None, warn: Warn) -> tuple[int, list[int]]:
    """A part, and channels of it."""
    choices: dict[str, tuple[int, list[int]]] = {}
    parts: list[str] = []
    while source.seek_subimage(part := len(parts), 0):
        spec = source.spec()
        parts.append(spec.get_string_attribute("name", str(part)))
        choices.setdefault(parts[-1], (part, list(range(spec.nchannels))))
        layers: dict[str, list[int]] = {}
        for at, name in enumerate(spec.channelnames):
            for label in filter(None, (name.rpartition(".")[0], name)):
                layers.setdefault(label, []).append(at)
        choices = {label: (part, found) for label, found in layers.items()} | choices
    if key is None and len(parts) > 1:
        warn(f"only the first of its parts {listing(parts)} was read. Set key for another.")
    if key is not None and key not in choices:
        raise FileError(f"it has no part, layer or channel {key!r}. {suggest(key, choices)}")
    return choices[key] if key is not None else (0, list(range(source.spec(0, 0).nchannels)))


def _colours(names: list[str]) -> list[str]:
    """The channels of the picture: in the unnamed layer, or in the only one."""
    layers = {name.rpartition(".")[0] for name in names}
    prefix = f"{min(layers)}." if min(layers) and len(layers) == 1 else ""
    spelled = {name.removeprefix(prefix).upper(): name for name in names}
    # Beside X, a Y is a coordinate, and beside RY it is the luminance of colours.
    kinds = _PICTURES[:2] if {"X", "RY"} & spelled.keys() else _PICTURES
    found = next((kind for kind in kinds if set(kind) <= spelled.keys()), "")
    return [spelled[letter] for letter in found]


def _framed(pixels: Array, spec: Any, as_picture: bool, warn: Warn) -> Array:
    """A picture is its display window. The file holds its data window, which may be another."""
    top, left = spec.y - spec.full_y, spec.x - spec.full_x
    height, width = spec.full_height, spec.full_width
    if (top, left, height, width) == (0, 0, spec.height, spec.width):
        return pixels
    place = f"it holds {spec.height}×{spec.width} pixels from row {top}, column {left}"
    if not as_picture:
        warn(f"{place} of a frame of {height}×{width}. An `image` node gives the frame.")
        return pixels
    check_size((height, width, pixels.shape[2]))
    frame = np.zeros((height, width, pixels.shape[2]), pixels.dtype)
    seen = pixels[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    frame[max(top, 0) :, max(left, 0) :][: seen.shape[0], : seen.shape[1]] = seen
    if seen.size < pixels.size:
        warn(f"{place}; those outside its frame were left out. An `input` node gives them all.")
    return frame
