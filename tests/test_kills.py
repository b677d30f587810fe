"""A process that is killed in the middle of a write leaves the old file whole.

The system does the killing, once a file grows past a set size. A kill during the editor's Record is
tested with the editor, and one during a batch with the batches.
"""

import os
import signal
import subprocess
import sys

import pytest

from tests.platforms import needs_posix, profile_in

START = """
import resource, signal, numpy as np, kernelwire as kw
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
"""
FILM = """
from pathlib import Path
from kernelwire import files
files.write(Path({name!r}), np.random.rand(40, 64, 64, 3), channels=True, warn=print)
"""
TAKE = """
take = kw.Take()
for step in range(1000):
    take.append(kw.Live(x=step / 1000))
take.save({name!r})
"""
SAVE_AS_NODE = """
from kernelwire.editor.model import saved_nodes
graph = kw.Graph()
graph.add("kernel", {{}}, {{"source": "// A remark.\\n" * 1000 + "void main() {{}}"}}, id="own")
saved_nodes.save(graph.document, "own", "Mine")
"""
WRITERS = {
    **dict.fromkeys(["a.mp4", "a.webm", "a.mkv", "a.gif", "a.nii.gz"], FILM),
    "a.take.json": TAKE,
    "kernelwire/library/Mine.json": SAVE_AS_NODE,
}


@needs_posix("limit on the size of a file")
@pytest.mark.parametrize("name", WRITERS)
def test_the_old_file_stays(tmp_path, name):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("the old one")
    done = subprocess.run(
        [sys.executable, "-B", "-c", START + WRITERS[name].format(name=name)],
        cwd=path.parent,
        env=os.environ | profile_in(tmp_path),
    )
    assert done.returncode == -signal.SIGXFSZ
    assert path.read_text() == "the old one"
    (draft,) = set(path.parent.iterdir()) - {path}
    assert draft.name.startswith(".") and draft.stat().st_size == 4096
