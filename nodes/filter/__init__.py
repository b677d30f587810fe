"""Filters over a neighbourhood, as in scipy.ndimage."""
