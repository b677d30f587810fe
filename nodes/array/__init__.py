"""Nodes that move elements about or change their type."""
