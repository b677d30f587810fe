"""Folders of *.test.json graphs, through `kernelwire test` and through pytest."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest


def save(path, **nodes):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"kernelwire": 1, "nodes": nodes}))


def expecting(x, expected):
    return {"type": "expect", "inputs": {"x": x, "expected": expected}}


@pytest.fixture
def folder(tmp_path):
    source = "buffer X { float x[]; }; void main() { x[gl_GlobalInvocationID.x] *= 2.0; }"
    twice = {"type": "kernel", "inputs": {"x": [1.0, 2.0, 3.0]}, "params": {"source": source}}
    twice["dispatch"] = {"local": 4}
    written = {"type": "output", "inputs": {"x": "k"}, "params": {"path": "out.npy"}}
    save(tmp_path / "deep/good.test.json", k=twice, e=expecting("k", [2, 4, 6]), out=written)
    wrong = {"e": expecting("k", [2, 5, 9]), "<f\x01>": expecting("k", [2])}
    save(tmp_path / "wrong.test.json", k=twice, **wrong)
    (tmp_path / "other.json").write_text("not a test")
    return tmp_path


def python(folder, *arguments):
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_the_command_judges_every_expectation_and_writes_junit(folder):
    done = python(folder, "kernelwire", "test", ".", "--junit", "reports/junit.xml")
    assert done.returncode == 1
    assert "2 of 3 elements differ. The worst, at [2], is 6.0, not 9." in done.stdout
    assert "the shape is 3, not 1" in done.stdout
    assert done.stdout.endswith("1 passed, 1 failed\n")
    assert not (folder / "out.npy").exists()
    (suite,) = ElementTree.parse(folder / "reports/junit.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "0"]
    assert [len(case) for case in suite] == [0, 1]
    assert "2 of 3 elements differ" in suite[1].find("failure").text


def test_exit_statuses(folder):
    assert python(folder, "kernelwire", "test", "deep").returncode == 0
    (folder / "empty").mkdir()
    done = python(folder, "kernelwire", "test", "empty")
    assert (done.returncode, done.stderr) == (2, "error: empty holds no *.test.json files.\n")
    done = python(folder, "kernelwire", "test", "other.json", "lost.json", "deep", "--check")
    assert done.returncode == 2
    assert [line.split()[0] for line in done.stdout.splitlines()[:6:2]] == [
        "ERROR",
        "ERROR",
        "FAIL",
    ]
    assert "index out of range" in done.stdout


def test_pytest_collects_graphs_and_has_a_device(folder):
    (folder / "foreign.test.json").write_text("[1, 2]")
    (folder / "test_own.py").write_text("def test_own(device):\n    assert device.threads >= 1024")
    done = python(folder, "pytest", "-q", "-p", "no:cacheprovider")
    assert "1 failed, 2 passed" in done.stdout
    assert "2 of 3 elements differ" in done.stdout
    assert "Traceback" not in done.stdout


def test_a_graph_that_is_stopped_fails_by_itself(folder):
    done = python(folder, "kernelwire", "test", ".", "--timeout", "0")
    assert done.returncode == 1
    assert done.stdout.count("was stopped") == 2
