"""CSV and TSV, as spreadsheets and people save them."""

from .layout import Dialect
from .reader import read, select
from .writer import write

__all__ = ["Dialect", "read", "select", "write"]
