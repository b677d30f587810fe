"""Labels over a picture, and a volume in linked slices and as a projection."""

import numpy as np

from kernelwire.editor.worker.coloring import label_colors
from tests.editor.window.test_shell_data import VIEW, pixel

NODES = {
    "scan": {"type": "input", "params": {"path": "scan.npy"}},
    "bright": {"type": "math", "inputs": {"a": "scan", "b": 0.45}, "params": {"op": "greater"}},
    "cells": {"type": "label", "inputs": {"x": "bright"}},
}


def test_labels_over_a_volume(launch, tmp_path):
    scan = np.random.default_rng(0).random((20, 30, 40), np.float32) * 0.4
    scan[8:14, 4:20, 5:24] += 0.5
    scan[2:6, 22:28, 28:36] += 0.6
    np.save(tmp_path / "scan.npy", scan)
    first, second = (tuple(color[:3].tolist()) for color in label_colors(np.array([1, 2])))
    editor = launch(NODES, view={"node": "cells", "over": "scan"})
    editor.move(pixel(10, 12))
    assert editor.ask("viewer.footer[0]") == f"x 12, y 10, z 10:  2  |  {scan[10, 10, 12]:.4g}"
    assert editor.count(second, VIEW) > 500 > editor.count(first, VIEW)

    def place(pane, across, down):
        box = editor.ask(f"viewer.slices.panes[{pane}].box")
        (left, top), (width, height) = box.corner, box.size
        return f"within(viewer.slices.surface, {(left + across * width, top + down * height)})"

    editor.pick("viewer.controls.axis", "all three")
    editor.settle()
    editor.click(place(0, 30.5 / 40, 25.5 / 30))
    editor.click(place(1, 30.5 / 40, 4.5 / 20))
    editor.settle()
    assert editor.ask("viewer.footer[0]") == "x 30, y 25, z 4:  1"
    assert editor.count(first, VIEW) > 500 > editor.count(second, VIEW)
    editor.wheel(place(2, 0.5, 0.5), 1)
    assert editor.ask("viewer.slices.point") == [4, 25, 31]

    editor.select("scan")
    editor.pick("viewer.controls.projection", "max")
    editor.settle()
    editor.pick("viewer.controls.axis", "z")
    editor.settle()
    editor.move(pixel(24, 30))
    assert editor.ask("viewer.footer[0]") == f"x 30, y 24, z max:  {scan[:, 24, 30].max()!s}"
