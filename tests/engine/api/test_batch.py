import json
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile
from distributed import LocalCluster

import kernelwire as kw
from kernelwire.api.batch import Batch, pipeline
from kernelwire.atomic import replacing
from kernelwire.cli import main
from tests import fragile
from tests.platforms import needs_cluster

GRAPH = {
    "kernelwire": 1,
    "nodes": {
        "x": {"type": "input"},
        "dark": {"type": "input", "params": {"path": "dark.npy"}},
        "gain": {"type": "input", "inputs": {"default": 2}},
        "scaled": {
            "type": "expression",
            "inputs": {"x": "x", "dark": "dark", "gain": "gain"},
            "params": {"expression": "(x - dark) * gain"},
        },
        "y": {"type": "output", "inputs": {"x": "scaled"}, "params": {"path": "own.npy"}},
        "top": {"type": "slice", "inputs": {"x": "scaled"}, "params": {"index": "0"}},
        "first": {"type": "output", "inputs": {"x": "top"}},
    },
}
INPUTS, OUTPUTS = {"x": "in/*.npy"}, {"y": "out/{stem}.npy"}
CALL = ["batch", "graph.json", "--input", "x=in/*.npy", "--output", "y=out/{stem}.npy"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("graph.json").write_text(json.dumps(GRAPH))
    np.save("dark.npy", np.float32(0))
    fill(3)


def fill(count, size=4):
    Path("in").mkdir(exist_ok=True)
    for number in range(count):
        np.save(f"in/{number}.npy", np.full(size, number, "f4"))


def written():
    return {path.stem: np.load(path)[-1] for path in Path("out").glob("[!.]*")}


def batch(inputs=INPUTS, outputs=OUTPUTS, sweeps=None, steps=1):
    return Batch(kw.load("graph.json").document, inputs, outputs, sweeps or {}, steps)


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as end:
        main([*CALL, *arguments])
    return end.value.code, *capsys.readouterr()


def test_a_bad_file_is_reported_and_the_rest_go_on(capsys):
    Path("in/1.npy").write_text("damaged")
    status, out, err = command(capsys)
    assert status == 1
    assert f"error: {Path('in/1.npy')}: cannot read" in err
    assert out.splitlines()[-2].split()[::3] == [str(Path("in/2.npy")), "4.0"]
    assert "2 done, 0 skipped, 1 failed" in out
    assert written() == {"0": 0, "2": 4}
    assert not Path("own.npy").exists()
    np.save("in/1.npy", np.ones(7, "f4"))
    status, out, _ = command(capsys)
    assert (status, written()) == (0, {"0": 0, "1": 2, "2": 4})
    assert "1 done, 2 skipped, 0 failed" in out


def test_only_what_has_changed_runs_again():
    def ran(**options):
        return [Path(each.job.label).name for each in batch().run(**options) if not each.skipped]

    assert len(ran()) == 3
    Path("graph.json").write_text(json.dumps(GRAPH | {"layout": {"x": [1, 2]}}))
    assert ran() == []
    np.save("in/0.npy", np.ones(5, "f4"))
    Path("out/2.npy").unlink()
    assert ran() == ["0.npy", "2.npy"]
    np.save("dark.npy", np.float32([1]))
    assert len(ran()) == 3
    Path("graph.json").write_text(json.dumps(GRAPH).replace("* gain", "+ gain"))
    assert len(ran()) == 3
    assert written() == {"0": 2, "1": 2, "2": 3}
    assert len(ran(force=True)) == 3


def test_a_sweep_names_its_files(capsys):
    fill(2)
    Path("in/2.npy").unlink()
    assert command(capsys, "--sweep", "gain.default=3,.5")[0] == 0
    names = ["0_default=3", "0_default=0.5", "1_default=3", "1_default=0.5"]
    assert written() == dict(zip(names, [0, 0, 3, 0.5], strict=True))
    swept = batch({"x": "in/1.npy"}, {"y": "{gain.default}/{parent}.npy"}, {"gain.default": [7]})
    assert swept.jobs[0].outputs == {"y": Path.cwd() / "7/in.npy"}


def test_inputs_are_paired_by_what_their_wildcards_stand_for():
    for number in (2, 0, 1):
        np.save(f"dark_{number}_frame.npy", 0)
    inputs = {"x": "in/*", "dark": "dark_*_frame.npy", "gain": "dark.npy"}
    names = [[path.name for path in job.inputs.values()] for job in batch(inputs).jobs]
    assert names == [[f"{n}.npy", f"dark_{n}_frame.npy", "dark.npy"] for n in range(3)]
    Path("dark_1_frame.npy").unlink()
    with pytest.raises(kw.FileError, match=r"1\.npy has no partner"):
        batch(inputs)


BESIDE = {"y": "in/{stem}_done.npy"}


def test_only_its_own_outputs_are_left_out_of_the_inputs(capsys):
    assert len(list(batch(outputs=BESIDE).run())) == 3
    with pytest.raises(SystemExit):
        main([*CALL[:-1], f"y={BESIDE['y']}"])
    out = capsys.readouterr().out
    assert ("3 files that this batch wrote" in out, "0 done, 3 skipped" in out) == (True, True)
    assert batch({"x": "./in/*"}, BESIDE | {"first": "in/{stem}.csv"}).left_out == 3
    assert len(batch(outputs={"y": "in/{stem}.tif"}).jobs) == 6
    with pytest.raises(kw.FileError, match="over the input"):
        batch({"x": "in/*_done.npy"}, {"y": "in/{stem}.npy"})
    Path("in/0.npy").unlink()
    assert len(batch(outputs=BESIDE).jobs) == 2
    np.save("in/1_done.npy", "retouched by hand")
    with pytest.raises(kw.FileError, match=r"over the input .*1_done"):
        batch(outputs=BESIDE)


def test_frames_among_the_inputs():
    frames = {"y": "in/{stem}_{step}.npy"}
    for steps in (3, 2):
        assert [each.error for each in batch(outputs=frames, steps=steps).run()] == [None] * 3
    assert batch(outputs=frames).left_out == 9
    np.save("in/2_3.npy", 0)
    with pytest.raises(kw.FileError, match=r"over the input .*2_3"):
        batch(outputs=frames, steps=4)


def test_a_kill_between_writing_a_file_and_noting_it():
    list(batch(outputs=BESIDE).run())
    journal = Path("in/.kernelwire-batch.jsonl")
    lines = journal.read_text().split("\n")
    journal.write_text("\n".join(lines[:-2]) + "\n" + lines[-2][:30])
    killed_writer = replacing(Path("in/2_done.npy"))
    killed_writer.__enter__().touch()
    assert [each.skipped for each in batch(outputs=BESIDE).run()] == [True, False, False]
    assert [each.skipped for each in batch(outputs=BESIDE).run()] == [True] * 3
    assert len(list(Path("in").iterdir())) == 7


def test_a_journal_of_the_first_release_still_counts():
    list(batch(outputs=BESIDE).run())
    journal = Path("in/.kernelwire-batch.jsonl")
    entries = [json.loads(line) for line in journal.read_text().split("\n")[-3:]]
    keys = "outputs", "recipe", "stamps", "values"
    journal.write_text("".join(json.dumps({k: e[k] for k in keys}) + "\n" for e in entries))
    assert [each.skipped for each in batch(outputs=BESIDE).run()] == [True] * 3


def test_names_that_differ_in_case(monkeypatch):
    monkeypatch.setattr("kernelwire.overwrites.ignores_case", lambda _: True)
    for name in ("a/Img.npy", "b/img.npy"):
        Path(name).parent.mkdir()
        np.save(name, 0)
    with pytest.raises(kw.FileError, match="would both write"):
        batch({"x": "?/*.npy"})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"outputs": {"y": "out/all.npy"}}, r"in.0\.npy and in.1\.npy would both write"),
        ({"outputs": {"y": "{stem}.npy", "first": "{stem}.npy"}}, r"\(y\) and .*\(first\)"),
        ({"outputs": {"y": "in/{stem}.npy"}}, "over the input"),
        ({"inputs": {"x": "in/0.npy"}, "outputs": {"y": "dark.npy"}}, "over the input"),
        ({"inputs": {"x": "in/0.npy"}, "outputs": {"y": "in/0.npy"}}, "over the input"),
        ({"outputs": {"y": "{stem}{step}.npy", "first": "{stem}1.npy"}, "steps": 2}, "both write"),
        ({"outputs": {"y": "out/{stm}.npy"}}, "Did you mean 'stem'"),
        ({"outputs": {"y": "out/{stem}.xyz"}}, "not a known format"),
        ({"outputs": {"frist": "a.npy"}}, "Did you mean 'first'"),
        ({"outputs": {}}, "say what to write"),
        ({"inputs": {"x": "in"}}, r"no file matches in\. For a folder"),
        ({"sweeps": {"y.path": ["in/0.npy"]}}, "cannot be swept"),
        ({"inputs": {}}, "x: it has no value"),
        ({"sweeps": {"x.dtype": ["int32", "text"]}}, "x: .*dtype"),
    ],
)
def test_a_bad_call_is_refused_before_anything_runs(call, message):
    with pytest.raises(kw.KernelwireError, match=message) as refusal:
        batch(**call)
    assert refusal.value.exit_status == 2


@needs_cluster
def test_a_scheduler_that_is_not_there_is_a_bad_call(monkeypatch):
    monkeypatch.setattr("kernelwire.api.batch.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for port in (deaf.getsockname()[1], "port"):
            with pytest.raises(kw.GraphError, match="no Dask scheduler answers"):
                list(batch().run(f"tcp://127.0.0.1:{port}"))


def test_a_double_port_gets_a_tables_doubles():
    source = """layout(local_size_x = 1) in;
        readonly buffer X { double x[]; }; writeonly buffer Y { double y[]; };
        void main() { y[gl_GlobalInvocationID.x] = x[gl_GlobalInvocationID.x]; }"""
    graph = kw.Graph()
    copy = graph.add("kernel", {"x": graph.add("input", id="x")}, {"source": source})
    graph.add("output", {"x": copy}, id="y")
    for number in range(2):
        Path(f"in/{number}.csv").write_text("v\n0.1\n")
    work = Batch(graph.document, {"x": "in/*.csv"}, OUTPUTS, {})
    assert [each.error for each in pipeline.outcomes(work._work, work.jobs)] == [None] * 2
    assert np.load("out/0.npy").tolist() == [0.1]


def test_files_of_one_shape_compile_once_and_sound_keeps_its_rate():
    from kernelwire.gpu.device import device

    graph = kw.Graph()
    graph.add("input", id="x")
    quiet = graph.add("math", {"a": "x", "b": 0.5}, {"op": "multiply"})
    graph.add("output", {"x": quiet}, {"rate": {"from": "x.rate"}}, id="y")
    for number in range(12):
        soundfile.write(f"in/{number}.wav", [number / 16], 8000 + number)
    work = Batch(graph.document, {"x": "in/*.wav"}, {"y": "out/{stem}.wav"}, {})
    before = device().programs.compiled
    assert [each.error for each in pipeline.outcomes(work._work, work.jobs)] == [None] * 12
    assert device().programs.compiled - before <= 1
    assert soundfile.read("out/6.wav") == ([3 / 16], 8006)


@pytest.fixture
def _crash_on_file_1(tmp_path, monkeypatch):
    fragile.install(tmp_path, monkeypatch)
    nodes = GRAPH["nodes"] | {"boom": {"type": "fragile.crash", "inputs": {"x": "x"}}}
    Path("graph.json").write_text(json.dumps(GRAPH | {"nodes": nodes}))
    np.save("in/1.npy", np.ones(fragile.CRASHES, "f4"))


def start(*arguments):
    line = [sys.executable, "-m", "kernelwire", *CALL, *arguments]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for_some_files(process):
    while len(written()) < 3:
        assert process.poll() is None
        time.sleep(0.005)


@pytest.mark.usefixtures("_crash_on_file_1")
def test_a_file_that_crashes_the_gpu_process_costs_only_itself():
    process = start()
    assert "1.npy: boom: the GPU process died" in process.communicate()[1]
    assert (process.returncode, written()) == (1, {"0": 0, "2": 4})


@pytest.mark.usefixtures("_crash_on_file_1")
def test_a_file_that_resets_the_gpu_costs_only_itself():
    np.save("in/1.npy", np.ones(fragile.RESETS, "f4"))
    out, err = (process := start()).communicate()
    assert (process.returncode, written()) == (1, {"0": 0, "2": 4})
    assert re.search(r"1\.npy: .*the GPU was reset", err)
    assert "2 done, 0 skipped, 1 failed" in out


def test_a_killed_batch_leaves_whole_files_and_is_taken_up_again():
    fill(300, 20_000)
    process = start()
    wait_for_some_files(process)
    process.kill()
    process.communicate()
    assert all(value == 2 * int(stem) for stem, value in written().items())
    assert len(written()) < 300
    assert not any(each.error for each in batch().run())
    assert written() == {str(number): 2 * number for number in range(300)}


@pytest.mark.usefixtures("_crash_on_file_1")
@needs_cluster
def test_a_cluster_finishes_although_a_worker_is_killed():
    fill(300)
    np.save("in/1.npy", np.ones(fragile.CRASHES, "f4"))
    np.save("in/200.npy", np.ones(fragile.RESETS, "f4"))
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        process = start("--scheduler", cluster.scheduler_address)
        wait_for_some_files(process)
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        victim = next(worker for worker in workers if worker.children())
        (child,) = victim.children()
        victim.kill()
        assert len(written()) < 298
        out, err = process.communicate()
    assert "298 done, 0 skipped, 2 failed" in out
    assert "1.npy: boom: the GPU process died" in err
    assert re.search(r"200\.npy: .*the GPU was reset", err)
    assert written() == {str(number): 2 * number for number in range(300) if number not in (1, 200)}
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
