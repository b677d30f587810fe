"""A result as HTML, for notebooks: its pictures, and tables of its outputs and launches."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..dtypes import Array
from ..ir.buffer import Form
from ..ir.dispatch import ceil_div, spell

if TYPE_CHECKING:
    from .result import Result

# Pixels along a picture's longer side, at most and as shown at least.
LARGEST, SMALLEST = 768, 160
ROWS, LAUNCHES = 10, 200


def as_fragment(html: str) -> str:
    """Marked so that Jupyter does not take text between dollar signs for mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{html}</div>'


def as_html(result: "Result") -> str:
    pictures, tables, rows = [], [], []
    for name, form in result.forms.items():
        array = np.asarray(result[name])
        rows.append([name, form.describe(), _summary(array)])
        if array.dtype.names:
            tables.append(f"<p><b>{escape(name)}</b></p>{_records(array.reshape(-1))}")
        elif _is_picture(form):
            pictures.append(_figure(name, array, form.channels))
    launches = [
        [
            launch.node,
            spell(launch.groups),
            spell(launch.local),
            "" if launch.gpu_ms is None else f"{launch.gpu_ms:.3f}",
            ", ".join(launch.fused),
        ]
        for launch in result.launches[:LAUNCHES]
    ]
    parts = [
        f'<div style="display:flex;flex-wrap:wrap;gap:12px">{"".join(pictures)}</div>',
        _table(["output", "form", "values"], rows),
        *tables,
        *(f"<p>Warning: {escape(warning)}</p>" for warning in result.warnings),
        *(f"<p>Error: {escape(str(error))}</p>" for error in result.errors),
        f"<details><summary>Launches on {escape(result.device)}: {len(result.launches):,}"
        f"</summary>{_table(['node', 'groups', 'local', 'GPU ms', 'also does'], launches)}"
        "</details>",
    ]
    return as_fragment("".join(parts))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f"<table><thead>{row('th', headings)}</thead><tbody>{body}</tbody></table>"


def _records(table: Array) -> str:
    names = table.dtype.names or ()
    rows = [[_numbers(record[name]) for name in names] for record in table[:ROWS]]
    if len(table) > ROWS:
        rows.append(["…"] * len(names))
    return _table(names, rows)


def _numbers(values: Array) -> str:
    return np.array2string(np.asarray(values), precision=5, threshold=ROWS, separator=", ")


def _summary(array: Array) -> str:
    if array.dtype.names:
        return ", ".join(array.dtype.names)
    if array.size <= ROWS or array.dtype.kind == "c":
        return _numbers(array.reshape(-1) if array.ndim else array)
    finite = array[np.isfinite(array)]
    others = f"{array.size - finite.size:,} not finite" if finite.size < array.size else ""
    if not finite.size:
        return others
    ends = f"{_numbers(finite.min())} to {_numbers(finite.max())}"
    return ", ".join(filter(None, [ends, f"mean {finite.mean(dtype=float):.5g}", others]))


def _is_picture(form: Form) -> bool:
    is_flat = len(form.space) in (2, 3) and form.cell <= 4
    return is_flat and form.size > ROWS and min(form.space[-2:]) > 1


def _figure(name: str, array: Array, channels: bool) -> str:
    """Floats in 0…1 and bytes are shown as they are. Any other range is stretched to fit."""
    notes = []
    if array.ndim == 3 and array.shape[-1] in (3, 4):
        channels = True
    if array.ndim - channels == 3:
        notes.append(f"slice {len(array) // 2}")
        array = array[len(array) // 2]
    step = ceil_div(max(array.shape[:2]), LARGEST)
    array = array[::step, ::step]
    values = (abs(array) if array.dtype.kind == "c" else array).astype(np.float64)
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    if array.dtype == np.uint8:
        low, high = 0, 255
    elif array.dtype.kind in "fb" and low > -1e-3 and high < 1 + 1e-3:
        low, high = 0, 1
    else:
        notes.append(f"{low:.4g} to {high:.4g}")
    levels = np.nan_to_num((values - low) / ((high - low) or 1)).clip(0, 1) * 255
    pixels = levels.round().astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels).save(file, "png")
    width = pixels.shape[1] * max(SMALLEST // max(pixels.shape[:2]), 1)
    return (
        f'<figure style="margin:0"><img alt="{escape(name)}" width="{width}" '
        'style="image-rendering:pixelated" '
        f'src="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}">'
        f"<figcaption>{escape(', '.join([name, *notes]))}</figcaption></figure>"
    )
