"""Fourier transforms and matrix products."""
