"""Videos and takes on the command line."""

import json
import subprocess
import sys

import numpy as np
import pytest

import kernelwire as kw
from kernelwire import files
from kernelwire.files.video.reader import Video
from tests.building import data, formula, node, output

FRAMES = np.random.default_rng(0).integers(0, 256, (5, 16, 20, 3), np.uint8)
NEGATIVE = data(clip=node("video"), negative=formula("1 - x", x="clip"), out=output("negative"))


@pytest.fixture
def kernelwire(tmp_path):
    def run(graph, command, *arguments):
        (tmp_path / "g.json").write_text(json.dumps(graph))
        line = [sys.executable, "-m", "kernelwire", command, "g.json", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")

    files.write(tmp_path / "in/a.mkv", FRAMES, channels=True, rate=12, warn=pytest.fail)
    return run


def frames_of(path):
    video = Video(path)
    return [video.frame(number).array for number in range(video.frames)]


def test_run_plays_all_of_a_video_and_says_how(kernelwire, tmp_path):
    call = NEGATIVE, "run", "--input", "clip=in/a.mkv", "--output", "out=b.mkv"
    assert "--steps all plays" in kernelwire(*call).stdout
    assert kernelwire(*call, "--steps", "all").returncode == 0
    np.testing.assert_array_equal(frames_of(tmp_path / "b.mkv"), 255 - FRAMES)


def test_a_batch_plays_each_video_to_its_own_end_and_only_once(kernelwire, tmp_path):
    files.write(tmp_path / "in/b.mkv", FRAMES[:2], channels=True, warn=pytest.fail)
    (tmp_path / "in/c.mkv").write_text("no video")
    call = "batch", "--input", "clip=in/*.mkv", "--output", "out=out/{stem}.mkv", "--steps", "all"
    done = kernelwire(NEGATIVE, *call)
    assert "2 done, 0 skipped, 1 failed" in done.stdout and "not a video" in done.stderr
    np.testing.assert_array_equal(frames_of(tmp_path / "out/a.mkv"), 255 - FRAMES)
    assert Video(tmp_path / "out/b.mkv").frames == 2
    assert "0 done, 2 skipped, 1 failed" in kernelwire(NEGATIVE, *call).stdout


def test_run_repeats_a_take_at_another_size(kernelwire, tmp_path):
    take = kw.Take(rate=24)
    for step in range(4):
        take.append(kw.Live(x=step / 5), {"flat.shape": [16, 16]})
    take.save(tmp_path / "a.take.json")
    graph = data(
        pointer=node("mouse"),
        flat=node("fill", value={"from": "pointer.x"}),
        out=output("flat", path="b.mkv"),
    )
    done = kernelwire(graph, "run", "--take", "a.take.json", "--set", "flat.shape=20,30")
    assert (done.returncode, Video(tmp_path / "b.mkv").rate) == (0, 24)
    expected = [np.full((20, 30), 51 * step) for step in range(4)]
    np.testing.assert_array_equal(frames_of(tmp_path / "b.mkv"), expected)
