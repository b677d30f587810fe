import numpy as np
import pytest

import kernelwire as kw
from kernelwire.editor.panels.templates import template

VALUES = np.random.default_rng(1).random((19, 37, 4), np.float32)


@pytest.mark.parametrize(
    ("name", "inputs", "expected"),
    [
        ("Array", {"x": VALUES.ravel()}, 2 * VALUES.ravel()),
        ("Workgroup sum", {"x": VALUES.ravel()}, [VALUES.sum()]),
        ("Picture filter", {"source": VALUES}, VALUES * (1.5, 1.5, 1.5, 1)),
    ],
)
def test_a_template_is_right_and_raises_no_alarm(name, inputs, expected):
    result = kw.run_node("kernel", inputs, template(name), check=True)
    assert not result.warnings
    np.testing.assert_allclose(next(iter(result.values())), expected, rtol=1e-5)


def test_the_pattern_is_an_opaque_picture_of_rings():
    picture = kw.run_node("kernel", {}, template("Pattern"))["picture"]
    rows, columns = np.indices((256, 384))
    turns = 6 * np.hypot(rows - 128, columns - 192) / 256
    np.testing.assert_allclose(picture[..., 0], 0.5 + 0.5 * np.cos(2 * np.pi * turns), atol=1e-3)
    assert (picture[..., 3] == 1).all()
