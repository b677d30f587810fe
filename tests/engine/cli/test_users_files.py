"""The commands spare the files that they read, and answer a slip with one line."""

import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from kernelwire.api.worker import Worker
from kernelwire.cli import main
from tests import fragile
from tests.building import data, formula, node, output

GRAPH = data(
    x=node("input", path="a.npy"), twice=formula("2 * x", x="x"), y=output("twice", path="y.npy")
)
LONG = "x" * 300


@pytest.fixture(scope="module")
def _folder(tmp_path_factory):
    """One folder and one worker for all calls, since starting a worker takes most of their time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("work"))
        patch.setenv("KERNELWIRE_TUNINGS", "other.json")
        fragile.install(Path.cwd(), patch)
        for name in ("g.json", "other.json"):
            Path(name).write_text(json.dumps(GRAPH))
        for name in ("a.npy", "y.npy"):
            np.save(name, np.ones(3, "f4"))
        with Worker() as worker:
            patch.setattr("kernelwire.cli.start_early", lambda: None)
            for name in ("run", "test", "export", "tune"):
                patch.setattr(f"kernelwire.cli.{name}.Worker", lambda _: nullcontext(worker))
            yield


@pytest.fixture
def command(_folder, capsys):
    def call(line):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code, "".join(capsys.readouterr())

    return call


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run g.json --input x=y.npy", "over the input y.npy"),
        ("run g.json --report g.json", "over the graph g.json"),
        ("run g.json --report other.json", "over the graph other.json"),
        ("run g.json --report a.npy", "over the input a.npy"),
        ("run g.json --report y.npy", "which y writes"),
        ("run g.json --report .", "it is a folder"),
        ("run g.json --output y=", "names no file"),
        ("run g.json --timeout nan", "--timeout"),
        ("run fragile-1.dist-info", "cannot read"),
        ("test --junit other.json g.json", "over the graph other.json"),
        ("test --junit a.npy g.json", "over the input a.npy"),
        ("test *.gone", "no file matches"),
        ("tune g.json", "over the graph other.json"),
        ("export g.json a.npy", "is a file, not a folder"),
        *((f"{name} {LONG}", LONG) for name in ("run", "test", "validate", "edit")),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_call_changes_no_file(command, line, message):
    before = contents()
    status, said = command(line)
    assert (status, message in said, contents() == before) == (2, True, True), said


def test_a_report_may_replace_an_older_report(command):
    for line in 2 * ["run g.json --report r.json --timeout inf", "test g.json --junit r.xml"]:
        assert command(line)[0] == 0


def test_an_export_keeps_the_part_of_an_older_one_that_it_read(command):
    assert command("export g.json made")[0] == 0
    (part,) = Path("made/data").iterdir()
    assert command(f"export g.json made --input x={part} --set x.dtype=int32")[0] == 0
    assert len({part, *Path("made/data").iterdir()}) == 2
    assert part.exists()


def test_tests_go_on_after_one_has_reset_the_gpu(command):
    Path("reset.json").write_text(
        json.dumps(data(boom=node("fragile.crash", {"x": [0] * fragile.RESETS})))
    )
    status, said = command("test reset.json g.json")
    assert (status, "boom: the GPU was reset" in said, "PASS  g.json" in said) == (2, True, True), (
        said
    )
