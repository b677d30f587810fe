"""Algorithms of several launches, as plain functions over operands. Nodes and specs call them."""
