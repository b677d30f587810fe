"""The parallel primitives: reduce, scan, compact, histogram, sort and emit."""
