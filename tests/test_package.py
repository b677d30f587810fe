"""The package as users install it. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import pytest

from tests.editor.window.harness import display
from tests.platforms import needs_links, needs_posix

ROOT = Path(__file__).parents[1]
PARTS = ["engine", "editor", "nodes", "shaders", "graphs", "pyproject.toml", "README.md", "LICENSE"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree."""
    folder = tmp_path_factory.mktemp("source")
    for part in PARTS:
        if (ROOT / part).is_dir():
            shutil.copytree(
                ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / part, folder)
    return folder


def committed(folder):
    """Make the folder a repository, and give its address for pip."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        run("git", *arguments, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, source, tmp_path_factory):
    """A new environment's command, and its site-packages."""
    folder, pip = tmp_path_factory.mktemp(request.param), [sys.executable, "-m", "pip", "--quiet"]
    if request.param == "git":
        target = committed(source)
    else:
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, source)
        (target,) = folder.glob("*.whl")
    home = folder / "José"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    site = Path(paths["purelib"])
    run(*pip, "--python", home, "install", "--no-deps", target)
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "kernelwire"), site


def test_it_adds_only_kernelwire_with_every_file(installed, source):
    _, site = installed
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {
        "kernelwire",
        "borrowed.pth",
    }
    for part in PARTS[1:5]:
        names = [path.relative_to(source) for path in (source / part).rglob("*")]
        assert [name for name in names if not (site / "kernelwire" / name).exists()] == []


def test_it_runs_an_example_headless(installed, tmp_path):
    assert "Wrote edges.png" in run(installed[0], "run", "edges", cwd=tmp_path)
    assert (tmp_path / "edges.png").stat().st_size > 10_000


@needs_links
def test_it_includes_library_shaders_once_from_behind_a_link(installed, tmp_path):
    (tmp_path / "link").symlink_to(installed[1], target_is_directory=True)
    program = (
        "from kernelwire.glsl.templates import SHADERS\n"
        "from kernelwire.glsl.source import Place\n"
        "print(Place((SHADERS / 'lib/random.glsl').resolve(), 1).in_library)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "link")}
    assert run(sys.executable, "-c", program, env=environment) == "True\n"


@needs_posix("X server")
def test_it_opens_an_example_in_the_editor(installed, tmp_path):
    with display() as name:
        folders = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
        options = {"cwd": tmp_path, "env": folders | {"DISPLAY": name, "HOME": str(tmp_path)}}
        with subprocess.Popen([installed[0], "edges"], **options) as editor:
            search = ["xdotool", "search", "--name", "Kernelwire"]
            deadline = time.monotonic() + 120
            while subprocess.run(search, capture_output=True, **options).returncode:
                assert editor.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            editor.kill()


def test_importing_it_opens_no_device_and_loads_nothing_heavy():
    program = (
        "import sys, kernelwire as kw\n"
        "assert 'numpy' not in sys.modules\n"
        "kw.load('edges').validate()\n"
        "assert not sys.modules['kernelwire.gpu.device']._open\n"
        "print(sorted({'dearpygui', 'pandas', 'scipy', 'OpenImageIO'} & sys.modules.keys()))"
    )
    assert run(sys.executable, "-c", program) == "[]\n"


def test_a_plain_run_loads_only_what_it_uses():
    program = "import sys, kernelwire as kw; kw.load('edges').validate(); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", program).split())
    unused = {"tree_sitter", "av", "kernelwire.files.tables", "kernelwire.nodes.signal.fft"}
    assert "kernelwire.nodes.filter.sobel" in loaded and not loaded & unused
