"""CSV and TSV, as spreadsheets and people save them."""

from .layout import Dialect
from .reader import read, select
from .writer import check_rows, write, write_joined

__all__ = ["Dialect", "check_rows", "read", "select", "write", "write_joined"]
