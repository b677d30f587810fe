"""The commands in a shell that is not Linux's."""

import os
import subprocess
import sys

import pytest

from tests.platforms import WINDOWS


def kernelwire(*arguments, cwd, **environment):
    return subprocess.run(
        [sys.executable, "-m", "kernelwire", *arguments],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
    )


def test_letters_that_an_encoding_lacks_are_escaped(tmp_path):
    done = kernelwire("examples", cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and rb"\u03c0" in done.stdout


@pytest.mark.skipif(not WINDOWS, reason="elsewhere the locale decides")
def test_a_pipe_gets_utf8(tmp_path):
    assert "π" in kernelwire("examples", cwd=tmp_path).stdout.decode()
    assert "Łódź" in kernelwire("validate", "Łódź.json", cwd=tmp_path).stderr.decode()


def test_the_command_line_is_parsed_without_the_engine():
    program = "import sys, kernelwire.cli as cli; cli.application(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
