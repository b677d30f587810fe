"""What a picture's header says beyond its samples is honoured, or named in a warning."""

import struct
import zlib

import imagecodecs
import numpy as np
import OpenImageIO as oiio
import pytest
import tifffile
from PIL import Image, ImageCms

from kernelwire import files
from kernelwire.errors import FileError

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def exr(tmp_path):
    def write(*parts, shape=(2, 3), **fields):
        """Each part is a dict of its channels' values."""
        specs = [oiio.ImageSpec(shape[1], shape[0], len(part), "float") for part in parts]
        for number, (spec, part) in enumerate(zip(specs, parts, strict=True)):
            spec.channelnames, spec.alpha_channel = tuple(part), -1
            spec["name"] = f"part{number}"
            for name, value in fields.items():
                setattr(spec, name, value)
        path, file = tmp_path / "a.exr", oiio.ImageOutput.create("exr")
        assert file.open(str(path), tuple(specs))
        for number, part in enumerate(parts):
            assert not number or file.open(str(path), specs[number], "AppendSubimage")
            planes = [np.broadcast_to(np.float32(value), shape) for value in part.values()]
            assert file.write_image(np.stack(planes, -1))
        file.close()
        return path

    return write


@pytest.mark.parametrize(
    ("channels", "expected", "warning"),
    [
        ({"R": 1, "G": 2, "B": 3, "Z": 50}, [1, 2, 3], "Z were left out"),
        ({"R": 1, "G": 2, "B": 3, "A": 0.5, "Z": 50}, [2, 4, 6, 0.5], "Z were left out"),
        ({"R": 1, "G": 2, "B": 3, "N.X": 7}, [1, 2, 3], "N.X were left out"),
        ({"Y": 1, "Z": 50}, 1, "Z were left out"),
        ({"X": 1, "Y": 2, "Z": 3}, [1, 2, 3], "its channels are X, Y, Z"),
        ({"u": 1, "v": 2}, [1, 2], "its channels are u, v"),
        ({"top.R": 1, "top.G": 2, "top.B": 3, "top.A": 0.5}, [2, 4, 6, 0.5], ""),
        ({"Z": 50}, 50, ""),
    ],
)
def test_exr_channels_go_by_their_names(exr, channels, expected, warning):
    loaded = files.read_picture(exr(channels))
    assert loaded.array[0, 0].tolist() == expected
    assert warning in "".join(loaded.warnings) and bool(loaded.warnings) == bool(warning)


def test_key_chooses_a_part_a_layer_or_a_channel(exr):
    layers = {
        f"{layer}.{name}": 3 * at + n
        for at, layer in enumerate("ab")
        for n, name in enumerate("RGB")
    }
    path = exr(layers, {"Z": 50})
    with pytest.raises(FileError, match=r"a\.R, .*Set key"):
        files.read_picture(path)
    assert "first of its parts part0, part1" in files.read(path).warnings[0]
    for key, expected in {"b": [3, 4, 5], "a.G": 1, "part1": 50, "Z": 50}.items():
        loaded = files.read_picture(path, key)
        assert (loaded.array[0, 0].tolist(), loaded.warnings) == (expected, ())
    with pytest.raises(FileError, match="no part, layer or channel 'q'"):
        files.read(path, key="q")


def test_exr_ids_keep_their_values_beside_floats(tmp_path):
    spec = oiio.ImageSpec(1, 1, 2, "float")
    spec.channelnames, spec.channelformats = ("Y", "id"), (oiio.TypeHalf, oiio.TypeUInt)
    file = oiio.ImageOutput.create("exr")
    assert file.open(str(path := tmp_path / "a.exr"), spec), file.geterror()
    assert file.write_image(np.float32([[[0, 7 / 2**32]]])), file.geterror()
    file.close()
    assert files.read(path).array.tolist() == [[[0, 7]]]
    assert files.read(path, key="id").array.tolist() == [[7]]


@pytest.mark.parametrize(("x", "y"), [(4, 1), (-1, -1), (9, 5), (20, 0), (-7, -7)])
def test_an_exr_picture_is_its_display_window(exr, x, y):
    pixels = np.arange(1, 7).reshape(2, 3)
    path = exr({"Y": pixels}, x=x, y=y, full_width=10, full_height=6)
    canvas = np.zeros((60, 60))
    canvas[20 + y : 22 + y, 20 + x : 23 + x] = pixels
    picture, stored = files.read_picture(path), files.read(path)
    np.testing.assert_array_equal(picture.array, canvas[20:26, 20:30])
    assert bool(picture.warnings) == (picture.array.sum() < pixels.sum())
    np.testing.assert_array_equal(stored.array, pixels)
    assert f"from row {y}, column {x}" in stored.warnings[0]


@pytest.mark.parametrize("white", [1, 15, 100, 255, 256, 1000, 4095, 65534, 65535])
@pytest.mark.parametrize("kind", [b"P5", b"P2"])
def test_a_pgm_has_its_own_white(tmp_path, kind, white):
    levels = np.arange(white + 1, dtype=">u2" if white > 255 else "u1")[None, -9000:]
    text = " ".join(map(str, levels.flat)).encode()
    head = b"%s\n# 12 bits\n%d %d\n%d\n" % (kind, *levels.shape[::-1], white)
    (path := tmp_path / "a.pgm").write_bytes(head + (levels.tobytes() if kind == b"P5" else text))
    np.testing.assert_array_equal(files.read(path).array, levels)
    np.testing.assert_allclose(
        files.as_levels(files.read_picture(path).array), levels / white, 1e-6
    )


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_a_shallow_png_spans_a_byte_and_its_indices_are_as_stored(tmp_path, bits):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    white = 2**bits - 1
    row = bytes([0, white << 8 - bits | 1 << 8 - 2 * bits])
    head = chunk(b"IHDR", struct.pack(">II5B", 2, 1, bits, 0, 0, 0, 0))
    data = b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(row)) + chunk(b"IEND", b"")
    (path := tmp_path / "a.png").write_bytes(data)
    samples, picture = files.read(path), files.read_picture(path)
    for loaded in (samples, picture):
        np.testing.assert_array_equal(loaded.array, np.uint8([[255, 255 // white]]), strict=True)
    assert f"{bits}-bit samples were stretched" in samples.warnings[0] and not picture.warnings
    indices = files.read(path, palette="indices")
    assert (indices.array.tolist(), indices.warnings) == ([[white, 1]], ())


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp", ".tga", ".tif"])
def test_a_palette_gives_indices_or_colours(tmp_path, suffix):
    picture = Image.fromarray(np.uint8([[2, 0, 1]]), "P")
    picture.putpalette([9, 9, 9, 9, 9, 9, 255, 0, 0])
    picture.save(path := tmp_path / f"a{suffix}", optimize=False)
    assert files.read(path, palette="indices").array.tolist() == [[2, 0, 1]]
    colour = files.as_levels(files.read(path, palette="colors").array)[0, 0, :3]
    np.testing.assert_allclose(colour, [1, 0, 0], atol=0.005)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_picture_in_colour_has_no_indices(tmp_path, suffix):
    Image.new("RGB", (2, 2)).save(path := tmp_path / f"a{suffix}")
    with pytest.raises(FileError, match="no palette"):
        files.read(path, palette="indices")


@pytest.mark.parametrize("compression", [None, "jpeg"])
@pytest.mark.parametrize("colour", [(255, 0, 0), (30, 200, 120)])
def test_a_ycbcr_tiff_comes_as_rgb(tmp_path, colour, compression):
    picture = Image.new("RGB", (16, 16), colour).convert("YCbCr")
    picture.save(path := tmp_path / "a.tif", compression=compression)
    found = files.as_levels(files.read_picture(path).array)[0, 0]
    np.testing.assert_allclose(found, np.divide(colour, 255), atol=0.02)


@pytest.mark.parametrize(
    ("count", "options", "warning"),
    [
        (3, {"photometric": "cielab"}, "colour space is CIELAB"),
        (4, {"photometric": "rgb", "extrasamples": ["unspecified"]}, "taken as RGBA"),
        (3, {"iccprofile": SRGB.replace("sRGB".encode("utf-16-be"), b"\0W\0i\0d\0e")}, "profile"),
    ],
)
def test_colours_that_are_not_converted_are_named(tmp_path, count, options, warning):
    tifffile.imwrite(path := tmp_path / "a.tif", np.zeros((5, 6, count), "u1"), **options)
    assert warning in files.read_picture(path).warnings[0]
    assert files.read(path).warnings == ()


def test_each_tiff_page_has_its_own_orientation_and_colours(tmp_path):
    upright = np.arange(20, dtype="u1").reshape(4, 5)
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        for page, turn in [(upright, 1), (upright[::-1, ::-1], 3), (upright.T, 5)]:
            file.write(page, metadata=None, extratags=[(274, "H", 1, turn)])
        file.write(255 - upright, metadata=None, photometric="miniswhite")
    np.testing.assert_allclose(files.read_picture(path).array, [upright / 255] * 4, atol=1e-6)


@pytest.mark.parametrize("kind", ["ome", "imagej"])
@pytest.mark.parametrize("axes", ["CYX", "ZCYX", "TZCYX", "ZYX"])
def test_a_microscopes_channel_axis_is_known_and_stays_in_place(tmp_path, kind, axes):
    stack = np.random.default_rng(0).integers(0, 999, (2, 3, 2, 5, 6)[-len(axes) :], "u2")
    tifffile.imwrite(path := tmp_path / "a.tif", stack, metadata={"axes": axes}, **{kind: True})
    for loaded in (files.read(path), files.read_picture(path)):
        np.testing.assert_array_equal(loaded.array, stack)
        moved = loaded.with_channels_last()
        assert (loaded.channels, moved.channels) == (False, "C" in axes)
        np.testing.assert_array_equal(moved.array, np.moveaxis(stack, axes.find("C"), -1))


def test_an_ultra_hdr_jpeg_is_its_ordinary_picture(tmp_path):
    light = np.ones((32, 32, 4), "f2") * np.float16([0.2, 0.1, 0.4, 1])
    (path := tmp_path / "a.jpg").write_bytes(imagecodecs.ultrahdr_encode(light))
    with Image.open(path) as ordinary:
        np.testing.assert_allclose(
            files.read_picture(path).array, np.asarray(ordinary, int), atol=2
        )


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".png", ".tif"])
def test_a_padded_colour_profile_does_no_harm(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    Image.new("RGB", (8, 8), (99, 99, 99)).save(path, icc_profile=SRGB + b"\0\0")
    loaded = files.read_picture(path)
    np.testing.assert_allclose(loaded.array, 99, atol=2)
    assert loaded.warnings == ()


@pytest.mark.parametrize("suffix", [".webp", ".tga"])
def test_alpha_stays_straight(tmp_path, suffix):
    Image.new("RGBA", (3, 2), (200, 100, 50, 128)).save(
        path := tmp_path / f"a{suffix}", lossless=True
    )
    assert files.read_picture(path).array[0, 0].tolist() == [200, 100, 50, 128]


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
def test_frames_that_are_left_out_are_named(tmp_path, suffix):
    first, second = (Image.new("RGB", (3, 2), colour) for colour in ("red", "blue"))
    first.save(path := tmp_path / f"a{suffix}", save_all=True, append_images=[second])
    assert "first frame" in files.read_picture(path).warnings[0]
