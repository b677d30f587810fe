"""What tests need to know about the system, and marks for those that mean nothing on it."""

import ctypes
import sys
import tempfile
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def _can_link():
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to(folder)
        except OSError:
            return False
        return Path(folder, "link").is_symlink()


def needs_posix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {what}")


needs_links = pytest.mark.skipif(
    not _can_link(), reason="Wine has no symbolic links, and Windows only in developer mode"
)
needs_cluster = pytest.mark.skipif(
    WINE, reason="dask.distributed waits for Windows' coarse clock ticks, which Wine does not have"
)


def profile_in(folder):
    """The environment in which the editor's settings and recovery files are kept in a folder."""
    names = "XDG_CONFIG_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"
    return dict.fromkeys(names, str(folder))
