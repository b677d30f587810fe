"""CSV and TSV, as spreadsheets and people save them. pandas parses; we find header and mark."""

from .reader import read, select
from .writer import write

__all__ = ["read", "select", "write"]
