"""Arithmetic on each element, and on its neighbours."""
