"""What other programs call things, and the nodes that do that here, the best first."""

from functools import lru_cache

SYNONYMS = {
    "time seconds animate": ("clock", "step"),
    "frame iteration": ("step", "clock"),
    "group macro": ("subgraph", "repeat"),
    "loop for while feedback simulation": ("repeat",),
    "blur smooth soften": ("gaussian", "box", "bilateral", "median"),
    "denoise despeckle": ("median", "bilateral", "gaussian"),
    "rotate turn": ("rotate", "transform", "transpose"),
    "translate move shift offset": ("roll", "transform", "pad"),
    "flip mirror crop split separate channel": ("slice",),
    "merge combine": ("stack", "concatenate", "blend"),
    "mix over composite layer alpha": ("blend",),
    "scale zoom downsample upsample": ("resize",),
    "gradient palette lut": ("ramp", "colormap"),
    "levels contrast gamma grade remap": ("curve",),
    "exposure hdr aces filmic": ("tonemap",),
    "glow glare": ("bloom",),
    "perlin voronoi worley clouds fbm texture": ("noise",),
    "colour rgb": ("color", "color picker"),
    "threshold": ("greater", "otsu"),
    "edges": ("sobel",),
    "value number": ("slider", "constant"),
    "load read open photo picture": ("image", "input"),
    "save write export": ("output",),
    "shader glsl code": ("kernel",),
    "uv position": ("coordinates",),
}


@lru_cache(maxsize=16)
def meant_by(word: str) -> list[str]:
    """The nodes that a word stands for, once three letters of it are typed."""
    return [
        name
        for words, names in SYNONYMS.items()
        if any(own == word or (len(word) > 2 and own.startswith(word)) for own in words.split())
        for name in names
    ]
