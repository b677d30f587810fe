"""Video files, through PyAV, which is imported on first use."""

from .library import READABLE, WRITABLE, check_installed

__all__ = ["READABLE", "WRITABLE", "check_installed"]
