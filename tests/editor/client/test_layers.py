"""What the viewer makes of a picture: range, alpha, exposure, sRGB, wipe and difference."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.editor.viewer.layers import brightest, layers
from kernelwire.editor.viewer.picture import labelled
from kernelwire.editor.worker import jobs
from kernelwire.editor.worker.display import Display
from kernelwire.editor.worker.previews import preview
from kernelwire.editor.worker.queries import Plane, Tile
from kernelwire.graph import from_dict

ALL = slice(None)


def shown(first, second=None, **display):
    """The pixels of each layer, for 8×8 pictures of these colours that are black at the top."""
    nodes = {}
    for id, color in {"first": first, "second": second or first}.items():
        value = np.tile(color, (8, 8, 1))
        value[0, :, :3] = 0
        nodes[id] = {"type": "input", "inputs": {"default": value.tolist()}}
    jobs.run(jobs.RunRequest(from_dict({"kernelwire": 1, "nodes": nodes}), 500))
    source = jobs.ValueId("first", "out", against=second and jobs.ValueId("second", "out"))
    answer = jobs.ask(source, Tile(Plane(), (0, 8), (0, 8)))
    return [layer.pixels(ALL, ALL)[4, 4].tolist() for layer in layers(answer, Display(**display))]


def test_the_range_leaves_alpha_alone():
    assert shown([8.0, 4, 2, 1]) == [[255, 128, 64, 255]]
    assert shown([8.0, 4, 2, 0.5], bounds=(0, 16)) == [[128, 64, 32, 128]]
    assert shown([200, 100, 50, 51]) == [[200, 100, 50, 51]]
    bright = np.tile(np.float32([8, 4, 2, 1]), (8, 8, 1))
    assert (preview(kw.upload(bright)).data[..., 3] == 255).all()


def test_exposure_srgb_and_no_alpha():
    color = [0.25, 0.18, 0.002, 0.2]
    assert shown(color, exposure=1) == [[128, 92, 1, 51]]
    assert shown(color, linear=True) == [[137, 118, 7, 51]]
    assert shown([4.0, 2, 1, 1], linear=True, exposure=-2) == [[255, 188, 137, 255]]
    assert shown(color, alpha=False) == [[64, 46, 1, 255]]


def test_a_wipe_has_one_scale_and_a_difference_its_own():
    assert shown([8.0, 4, 2], [4.0, 2, 1]) == [[255, 128, 64, 255], [128, 64, 32, 255]]
    apart = {"comparison": "difference"}
    assert shown([0.5, 0.5, 0.5], [0.75, 0.375, 0.5], **apart) == [[255, 128, 0, 255]]
    assert shown([0.5, 0.25, 0.5], [0.5], **apart) == [[0, 255, 0, 255]]
    assert shown([1.0, 1, 1, 1], [1.0, 1, 1, 0.5], **apart) == [[255, 255, 255, 255]]
    assert shown([0.5, 0.5, 0.5], [0.5, 0.5, 0.5], **apart) == [[0, 0, 0, 255]]


def test_a_lone_differing_pixel_survives_shrinking():
    pixels = np.zeros((7, 10, 4), np.uint8)
    pixels[6, 4] = 200
    assert brightest(pixels, 3)[..., 0].tolist() == [[0] * 4, [0] * 4, [0, 200, 0, 0]]


@pytest.mark.parametrize(
    ("plane", "text"),
    [
        (None, "x 2, y 1"),
        (Plane(0, 7), "x 2, y 1, z 7"),
        (Plane(1, 7), "x 2, y 7, z 1"),
        (Plane(2, 7), "x 7, y 2, z 1"),
    ],
)
def test_a_place_is_labelled_by_its_axes(plane, text):
    assert labelled(1, 2, plane) == text


def test_labels_tint_the_picture_whichever_of_the_two_is_shown():
    tinted = shown([3], [1.0], comparison="overlay")
    assert (
        tinted == shown([1.0], [3], comparison="overlay") == shown([9], [3], comparison="overlay")
    )
    assert tinted != shown([4], [1.0], comparison="overlay")
    assert shown([0], [1.0], comparison="overlay") == [[255] * 4]
    assert shown([3], [1.0], color_map="labels")[1] == [255] * 4
