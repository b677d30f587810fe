"""Which examples the start page shows, and in what order."""

from pathlib import Path

from ..engine import examples

# These come first. Any others follow by name.
LEADING = (
    "edges", "fluid", "ray_marching", "bloom", "paint_gray_scott", "path_tracer", "slime",
    "n_bodies", "paint_life", "isosurface", "cavity_flow", "coins", "trails", "canny", "corners",
)  # fmt: skip
# Programs load the released examples, so those cannot change. Where one is slow to open or full of
# checks, a simpler one made of the same parts takes its place on the page.
REPLACED = {"cavity": "cavity_flow", "gray_scott": "paint_gray_scott", "life": "paint_life"}


def gallery() -> dict[str, Path]:
    every = examples()
    names = dict.fromkeys(name for name in (*LEADING, *every) if name in every)
    return {name: every[name] for name in names if REPLACED.get(name) not in every}
