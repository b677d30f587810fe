"""The tutorial, followed as a reader would, and the samples of the pages that it leads to."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page):
    """(the text before it, its language, its code) for each block."""
    return re.findall(r"(.*?)^```(\w*)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.S | re.M)


def test_the_tutorial_ends_in_a_passing_test(tmp_path):
    commands = 0
    for before, language, code in blocks("tutorial-kernel.md"):
        named = re.search(r"`([\w.]+)`:\s*$", before)
        if language == "console":
            command, *shown = code.splitlines()
            arguments = [sys.executable, "-m", *command.split()[1:]]
            done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, encoding="utf-8")
            assert "\n".join(shown) in done.stdout
            assert (done.returncode == 0) == ("1 failed" not in code)
            commands += 1
        elif language == "diff":
            old, new = (line[1:] for line in code.splitlines())
            path = tmp_path / named[1]
            path.write_text(path.read_text().replace(old, new))
        elif named:
            (tmp_path / named[1]).write_text(code)
    assert commands == 4


@pytest.mark.parametrize("page", ["kernels.md", "testing.md"])
def test_the_samples_run(page):
    samples = [code for _, language, code in blocks(page) if language == "python"]
    assert samples
    for code in samples:
        exec(code, {})
