"""What new kernels start from."""

from typing import Any

from ..board.palette import PaletteItem
from ..engine import Node, shader_source

# Each template's file under shaders/editor/templates/, and the parameters that go with it.
_TEMPLATES: dict[str, tuple[str, dict[str, Any]]] = {
    "Pattern": ("pattern", {"outputs": {"picture": {"shape": [256, 384]}}}),
    "Picture filter": ("picture", {}),
    "Shadertoy": ("shadertoy", {}),
    "Array": ("array", {}),
    "Workgroup sum": ("sum", {"outputs": {"total": {"shape": [1]}}}),
}
NAMES = tuple(_TEMPLATES)


def template(name: str) -> dict[str, Any]:
    """The parameters of a `kernel` node."""
    file, params = _TEMPLATES[name]
    return {"source": shader_source(f"editor/templates/{file}.comp"), **params}


def palette_items() -> list[PaletteItem]:
    summary = "Your own kernel, from a template."
    return [
        PaletteItem(
            f"kernel: {name.lower()}",
            "Kernels",
            summary,
            Node(type="kernel", params=template(name)),
        )
        for name in NAMES
    ]
