"""Video files, without a GPU. The files that are read are made with PyAV alone."""

import threading
from fractions import Fraction

import av
import numpy as np
import pytest

from kernelwire import files
from kernelwire.errors import FileError
from kernelwire.files.video.reader import Video

COLOURS = np.array([[1, 1, 1], [0, 0, 0], [0.8, 0.2, 0.1], [0.1, 0.6, 0.9], [0.5, 0.5, 0.5]])
# Each matrix's number in H.273, and its weights of red and blue.
MATRICES = {6: (0.299, 0.114), 1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}


def counting(count, shape=(32, 48)):
    """Noisy frames whose mean tells their number."""
    noise = np.random.default_rng(0).integers(0, 8, (count, *shape, 3))
    return (noise + 6 * np.arange(count)[:, None, None, None]).astype(np.uint8)


def numbers(video, which=None):
    which = range(video.frames) if which is None else which
    return [round((video.frame(n).array.mean() - 3.5) / 6) for n in which]


def made(path, frames, codec="libx264", layout="yuv420p", stamps=None, setup=None, **flags):
    with av.open(str(path), "w", container_options=flags) as container:
        options = {"crf": "8", "g": "8"} if codec.startswith("lib") else {}
        stream = container.add_stream(codec, 25, {"level": "3"} if codec == "ffv1" else options)
        frames = [av.VideoFrame.from_ndarray(f) if isinstance(f, np.ndarray) else f for f in frames]
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = frames[0].width, frames[0].height, layout
        if stamps is not None:
            context.time_base = Fraction(1, 1000)
        if setup:
            setup(stream)
        for number, frame in enumerate(frames):
            if stamps is not None:
                frame.pts, frame.time_base = stamps[number], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mov", "libx265"), ("a.webm", "libvpx-vp9"), ("a.mkv", "libx264"),
     ("a.avi", "libx264"), ("a.mts", "libx264")],
)  # fmt: skip
def test_frames_come_in_order_and_by_seeking(tmp_path, name, codec):
    video = Video(made(tmp_path / name, counting(30, (64, 64)), codec))
    assert (video.frames, video.rate) == (30, 25)
    assert numbers(video) == list(range(30))
    assert video.frame(29).warnings == ()
    jumps = [17, 3, 3, 29, 0, 8, 7, 9, 10]
    assert numbers(video, jumps) == jumps
    assert not any(video.frame(number).warnings for number in jumps)


@pytest.mark.parametrize(
    ("name", "codec", "voice"),
    [("a.mp4", "libx264", "aac"), ("a.mkv", "libx264", "aac"), ("a.webm", "libvpx-vp9", "libopus")],
)
@pytest.mark.parametrize(("start", "seconds"), [(0, 0.3), (0, 2), (50, 1), (-3, 1)])
def test_sound_and_a_late_or_trimmed_start_are_no_damage(
    tmp_path, name, codec, voice, start, seconds
):
    with av.open(str(tmp_path / name), "w") as container:
        picture = container.add_stream(codec, 25, {"crf": "8"}, width=48, height=32)
        sound = container.add_stream(voice, 48000, layout="mono")
        for number, pixels in enumerate(counting(20)):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts = start + number
            container.mux(picture.encode(frame))
        hum = np.sin(np.arange(48000 * seconds, dtype=np.float32) / 9)[None]
        samples = av.AudioFrame.from_ndarray(hum, "fltp", "mono")
        samples.rate, samples.pts = 48000, 0
        container.mux([*picture.encode(), *sound.encode(samples), *sound.encode()])
    video = Video(tmp_path / name)
    # An MP4's edit list hides the frames before 0.
    assert numbers(video) == list(range(3 if (start, name) == (-3, "a.mp4") else 0, 20))
    assert (video.rate, video.frame(video.frames - 1).warnings) == (25, ())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_gives_each_frame_once_and_the_mean_rate(tmp_path, name):
    stamps = [0, 10, 20, 300, 310, 500, 520, 900, 950, 1000, 1250]
    video = Video(made(tmp_path / name, counting(11), stamps=stamps))
    assert numbers(video) == list(range(11))
    assert video.rate == pytest.approx(8)
    assert video.frame(4).warnings == ()


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("bits", [8, 10])
def test_colours_follow_the_matrix_the_range_and_the_depth(tmp_path, matrix, is_full, bits):
    red, blue = MATRICES[matrix]
    luma = COLOURS @ [red, 1 - red - blue, blue]
    cb, cr = (COLOURS[:, 2] - luma) / (2 - 2 * blue), (COLOURS[:, 0] - luma) / (2 - 2 * red)
    unit, top = 2 ** (bits - 8), 2**bits - 1
    low, span, swing = (0, top, top) if is_full else (16 * unit, 219 * unit, 224 * unit)
    codes = np.rint([low + span * luma, 128 * unit + swing * cb, 128 * unit + swing * cr]).T
    layout, frames = "yuv420p" + "10le" * (bits == 10), []
    for code in codes.astype(np.uint8 if bits == 8 else np.uint16):
        frames.append(frame := av.VideoFrame(64, 32, layout))
        for plane, value in zip(frame.planes, code, strict=True):
            plane.update(np.full(plane.buffer_size // value.nbytes, value))

    def tag(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = matrix, 1 + is_full

    video = Video(made(tmp_path / "a.mkv", frames, "ffv1", layout, setup=tag))
    found = np.array([files.as_levels(video.frame(n).array)[16, 32] for n in range(5)])
    np.testing.assert_allclose(found, COLOURS, atol=1.6 / top)
    np.testing.assert_allclose(found[:2], COLOURS[:2], atol=0.3 / top)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phones_rotation_is_applied(tmp_path, turns, mirrored):
    frame = np.zeros((32, 48, 3), np.uint8)
    frame[:16, :16] = 255

    def turn(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    found = Video(made(tmp_path / "a.mp4", [frame], setup=turn)).frame(0).array
    expected = np.rot90(frame, turns)[:, :: -1 if mirrored else 1]
    np.testing.assert_array_equal(found > 128, expected > 128)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("shape", [(33, 47, 3), (33, 47), (17, 21, 4), (1, 1, 3), (2, 300)])
def test_mkv_is_lossless(tmp_path, shape, dtype):
    frames = np.random.default_rng(0).integers(0, np.iinfo(dtype).max + 1, (3, *shape), dtype)
    with files.film(
        tmp_path / "a.mkv", np.float32(30000 / 1001).item(), pytest.fail, dtype
    ) as film:
        for frame in frames:
            film.add(frame)
    video = Video(tmp_path / "a.mkv")
    np.testing.assert_array_equal([video.frame(n).array for n in range(3)], frames)
    assert video.rate == pytest.approx(30000 / 1001, abs=1e-4)
    assert video.frame(2).warnings == ()


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
@pytest.mark.parametrize("shape", [(32, 48), (33, 47), (1, 1)])
def test_lossy_formats_keep_size_and_colour(tmp_path, suffix, shape):
    path, warnings = tmp_path / f"a{suffix}", []
    frames = np.broadcast_to(COLOURS[:, None, None], (5, *shape, 3))
    files.write(path, frames, channels=True, rate=12, warn=warnings.append)
    video = Video(path)
    assert (video.frames, video.rate, video.frame(4).warnings) == (5, 12, ())
    found = [files.as_levels(video.frame(n).array) for n in range(5)]
    np.testing.assert_allclose(found, frames, atol=4 / 255)
    assert len(warnings) == (suffix == ".mp4" and shape[0] % 2)


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".mkv"])
def test_frames_may_carry_their_times(tmp_path, suffix):
    with files.film(tmp_path / f"a{suffix}", 60, pytest.fail) as film:
        for frame, time in zip(counting(5), [7, 7.1, 7.1, 7.5, 8], strict=True):
            film.add(frame, time)
    with av.open(str(film.path)) as container:
        times = [frame.time for frame in container.decode(video=0)]
    assert times == pytest.approx([0, 0.1, 0.101, 0.5, 1])
    assert Video(film.path).frame(0).warnings == ()


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".mkv"])
def test_an_interrupted_write_leaves_the_old_file_and_no_thread(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    path.write_text("old")
    with pytest.raises(FileError, match="first was 32×48"), files.film(path, 30, print) as film:
        for frame in [*counting(9), np.zeros((4, 4))]:
            film.add(frame)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
    assert not any("encoder" in thread.name for thread in threading.enumerate())


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf, 1e6])
def test_a_rate_is_checked(tmp_path, rate):
    with pytest.raises(FileError, match="rate is from"):
        files.film(tmp_path / "a.mp4", rate, print)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.webm", "libvpx-vp9"), ("a.mkv", "ffv1"), ("a.avi", "libx264")],
)
def test_a_cut_file_gives_what_is_left_and_a_warning(tmp_path, name, codec):
    flags = {"movflags": "+faststart"} if name == "a.mp4" else {}
    path = made(tmp_path / name, counting(40, (64, 64)), codec, **flags)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    video = Video(path)
    assert 8 < video.frames < 40
    assert numbers(video)[:8] == list(range(8))
    assert "cut short" in video.frame(0).warnings[0]


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "ffv1")])
@pytest.mark.parametrize("length", [200, 6000])
def test_damage_in_the_middle_is_told(tmp_path, name, codec, length):
    path = made(tmp_path / name, counting(40, (64, 64)), codec)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + length] = np.random.default_rng(1).bytes(length)
    path.write_bytes(data)
    video = Video(path)
    assert any("damaged" in text for n in range(video.frames) for text in video.frame(n).warnings)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_metadata_need_not_be_utf8(tmp_path, name):
    def titled(stream):
        stream.container.metadata["title"] = stream.metadata["title"] = "Cafe noir"

    path = made(tmp_path / name, counting(9), setup=titled)
    data = path.read_bytes()
    assert b"Cafe noir" in data
    path.write_bytes(data.replace(b"Cafe noir", "Café noir".encode("latin-1")))
    assert numbers(Video(path)) == list(range(9))


@pytest.mark.parametrize("kind", ["no index", "text", "playlist", "sound", "empty", "missing"])
def test_what_is_no_video_is_refused_by_name(tmp_path, kind):
    whole = made(tmp_path / "whole.mp4", counting(9)).read_bytes()
    path = tmp_path / "a.mp4"
    if kind == "sound":
        with av.open(str(path), "w") as container:
            stream = container.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
            silence.rate = 8000
            container.mux([*stream.encode(silence), *stream.encode()])
    elif kind != "missing":
        playlist = b"ffconcat version 1.0\nfile whole.mp4\n"
        contents = {"no index": whole[: len(whole) // 2], "text": b"hello", "playlist": playlist}
        path.write_bytes(contents.get(kind, b""))
    with pytest.raises(FileError, match=r"cannot read .*a\.mp4: (it |No such|The system|File not)"):
        Video(path)


def test_a_huge_frame_is_refused_from_the_header(tmp_path):
    path = made(tmp_path / "a.mkv", counting(1, (300, 400)), "ffv1")
    # PixelWidth and PixelHeight, each of two bytes.
    sizes = b"\xb0\x82\x01\x90\xba\x82\x01\x2c"
    assert sizes in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(sizes, b"\xb0\x82\x3e\x80\xba\x82\x3e\x80"))
    with pytest.raises(FileError, match="limit is 67,108,864 pixels"):
        Video(path)
