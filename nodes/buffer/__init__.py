"""Nodes that make buffers."""
