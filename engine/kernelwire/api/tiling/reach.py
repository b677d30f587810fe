"""How far from each element a node reads, for the nodes that do the same work everywhere."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from ...errors import GraphError
from ...glsl.expression import Name, parse, walk
from ...ir.buffer import Shaped

# Elements on either side, by axis. An axis that is left out has none.
Reach: TypeAlias = dict[int, int]
Forms: TypeAlias = Mapping[str, Shaped]
Params: TypeAlias = Mapping[str, Any]

# Along an axis with this reach, a node needs the whole array.
EVERYWHERE = 2**62
_POSITIONAL = ("index", "n", "width", "height", "depth")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Sequence) else [value]


def _on_axes(x: Shaped, axes: Any, values: Any) -> dict[int, Any]:
    chosen = range(len(x.space)) if axes is None else [axis % x.ndim for axis in _listed(axes)]
    each = _listed(values)
    return dict(zip(chosen, each * len(chosen), strict=False))


def _nothing(params: Params, forms: Forms) -> Reach:
    return {}


def _formula(params: Params, forms: Forms) -> Reach:
    reach: Reach = {}
    for part in walk(parse(params["expression"])):
        if isinstance(part, Name):
            if part.name in _POSITIONAL and part.name not in forms:
                raise GraphError(f"its {part.name} would be that of the tile")
            for axis, offset in enumerate(part.offsets or ()):
                reach[axis] = max(reach.get(axis, 0), abs(offset))
    return reach


def _convolve(params: Params, forms: Forms) -> Reach:
    return {axis: size // 2 for axis, size in enumerate(forms["weights"].shape)}


def _gaussian(params: Params, forms: Forms) -> Reach:
    sigmas = _on_axes(forms["x"], params["axes"], params["sigma"])
    return {axis: int(params["truncate"] * sigma + 0.5) for axis, sigma in sigmas.items()}


def _sobel(params: Params, forms: Forms) -> Reach:
    own = {} if params["axis"] is None else _on_axes(forms["x"], params["axis"], 1)
    return _on_axes(forms["x"], params["axes"], 1) | own


def _window(params: Params, forms: Forms) -> Reach:
    passes = 2 if params.get("op") in ("open", "close", "tophat") else 1
    sizes = _on_axes(forms["x"], params["axes"], params["size"])
    return {axis: size // 2 * passes for axis, size in sizes.items()}


def _colormap(params: Params, forms: Forms) -> Reach:
    if params["range"] is None:
        raise GraphError("with no range, it would take the extremes of each tile")
    return {}


def _along_axis(params: Params, forms: Forms) -> Reach:
    x = forms["x"]
    axes = range(x.ndim) if params["axis"] is None else params["axis"]
    return _on_axes(x, axes, EVERYWHERE)


def _slice(params: Params, forms: Forms) -> Reach:
    items, count = (
        [item.strip() for item in params["index"].strip("[] ").split(",")],
        forms["x"].ndim,
    )
    gap = items.index("...") if "..." in items else len(items)
    after = items[gap + 1 :]
    placed = [*enumerate(items[:gap]), *enumerate(after, count - len(after))]
    # A new axis at the end moves none of the others.
    moved = [axis for axis, item in placed if item not in (":", "::", "")]
    return {} if items == ["...", "None"] else dict.fromkeys(moved, EVERYWHERE)


def _concatenate(params: Params, forms: Forms) -> Reach:
    return _on_axes(next(iter(forms.values())), params["axis"], EVERYWHERE)


RULES: dict[str, Callable[[Params, Forms], Reach]] = {
    **dict.fromkeys(["input", "image", "output", "math", "cast", "color", "stack"], _nothing),
    **dict.fromkeys(["blend", "curve", "ramp", "tonemap"], _nothing),
    **dict.fromkeys(["expression", "stencil"], _formula),
    **dict.fromkeys(["median", "morphology"], _window),
    **dict.fromkeys(["reduce", "scan"], _along_axis),
    "colormap": _colormap,
    "concatenate": _concatenate,
    "convolve": _convolve,
    "gaussian": _gaussian,
    "slice": _slice,
    "sobel": _sobel,
}
