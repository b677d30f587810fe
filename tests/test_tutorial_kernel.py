"""Pages that have files and commands, followed as a reader would, and the samples of others."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page):
    """(the text before it, its language, its code) for each block."""
    return re.findall(r"(.*?)^```(\w*)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.S | re.M)


def run(command, folder):
    arguments = [sys.executable, "-m", *command.split()]
    return subprocess.run(arguments, cwd=folder, capture_output=True, encoding="utf-8")


def follow(page, folder):
    """Write the page's files and run its commands, and give the number of commands."""
    commands = 0
    for before, language, code in blocks(page):
        named = re.search(r"`([\w./]+)`:\s*$", before)
        if language == "console":
            command, *shown = code.splitlines()
            done = run(command.removeprefix("$ "), folder)
            assert "\n".join(shown) in done.stdout, done.stderr
            assert (done.returncode == 0) == ("1 failed" not in code)
            commands += 1
        elif language == "diff":
            old, new = (line[1:] for line in code.splitlines())
            path = folder / named[1]
            path.write_text(path.read_text().replace(old, new))
        elif named:
            path = folder / named[1]
            path.parent.mkdir(exist_ok=True)
            with path.open("a") as file:
                file.write(code)
    return commands


def test_the_tutorial_ends_in_a_passing_test(tmp_path):
    assert follow("tutorial-kernel.md", tmp_path) == 4


def test_the_debugging_tutorials_last_command_fails_only_on_the_race(tmp_path):
    follow("tutorial-debugging.md", tmp_path)
    _, _, command = blocks("tutorial-debugging.md")[-1]
    racing = run(command, tmp_path)
    assert racing.returncode == 1 and "race on tile" in racing.stdout + racing.stderr

    shader = tmp_path / "blur.comp"
    shader.write_text(shader.read_text().replace("float sum", "barrier(); float sum"))
    assert run(command, tmp_path).returncode == 0


def test_the_failing_graph_fails_as_shown(tmp_path):
    assert follow("testing.md", tmp_path) == 1


def test_the_pack_runs_passes_its_test_and_is_found_once_installed(tmp_path):
    assert follow("writing-nodes.md", tmp_path) == 3

    project = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    ((group, points),) = project["entry-points"].items()
    (installed := tmp_path / "waves-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: waves\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\nwaves = {points['waves']}\n")
    assert "PASS" in run("kernelwire test steps.json", tmp_path).stdout


@pytest.mark.parametrize("page", ["kernels.md", "testing.md"])
def test_the_samples_run(page):
    samples = [code for _, language, code in blocks(page) if language == "python"]
    assert samples
    for code in samples:
        exec(code, {})
