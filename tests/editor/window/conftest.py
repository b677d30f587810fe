import shutil
from contextlib import ExitStack

import pytest

from tests.editor.window.harness import Editor, display, write_graph


@pytest.fixture(scope="session")
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with display() as name:
        yield name


@pytest.fixture
def launch(screen, tmp_path):
    """Opens an editor in tmp_path: on a dict of nodes, a file, an example's name, or nothing."""
    opened = []

    def launch(graph=None, environment=None, **more):
        if isinstance(graph, dict):
            graph = write_graph(tmp_path / "graph.json", graph, **more)
        editor = Editor(screen, tmp_path, *[graph] * bool(graph), environment=environment)
        opened.append(stack.enter_context(editor))
        editor.settle()
        return editor

    with ExitStack() as stack:
        yield launch
    for editor in opened:
        assert "Traceback" not in editor.errors, editor.errors
