"""The manual's samples run, its links lead somewhere, and its generated pages are current."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import kernelwire as kw

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The other pages have tests of their own, beside the files that their samples need.
SELF_CONTAINED = [
    "README",
    "getting-started",
    "concepts",
    "dispatch",
    "debugging",
    "python",
    "jit",
    "other-tools",
    "loops",
    "queues",
    "languages",
    "files",
    "batches",
    "format",
    "live",
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.stem in SELF_CONTAINED], ids=lambda p: p.name
)
def test_samples_run(page, tmp_path):
    commands = [
        line[2:]
        for block in blocks(page, "console")
        for line in block.splitlines()
        if line[:2] == "$ "
    ]
    program = "\n".join(blocks(page, "python"))
    assert program
    for arguments in [["-c", program], *(["-m", *shlex.split(line)] for line in commands)]:
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)


def test_the_sample_graph_is_valid():
    graph, annotations = map(json.loads, blocks(ROOT / "docs" / "format.md", "json"))
    assert kw.Graph.from_dict(graph | annotations).problems() == []


def test_the_readmes_shader_follows_the_mouse():
    (source,) = blocks(ROOT / "README.md", "glsl")
    graph = kw.Graph()
    graph.add("output", {"x": graph.add("kernel", params={"source": source})}, id="picture")
    left, right = (graph.run(live=kw.Live(x=x, down=True))["picture"] for x in (0.2, 0.8))
    # Far from the mouse the bands are upright, and under it they curl.
    assert left[:, -1].std(axis=0).max() < 0.01 < right[:, 512].std(axis=0).max()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
    for link in re.findall(r"\]\((?!http)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_generated_pages_are_current(device):
    """This runs every node's example. A GPU's rounding may show in a picture of chaotic work."""
    pytest.importorskip("av")
    paths = runpy.run_path(str(ROOT / "docs" / "generate.py"))["outdated"]()
    judged = [path for path in paths if device.software or path.suffix != ".png"]
    assert judged == [], "run `make docs`"
