"""Instruments: rewrites that make a user's shader say what it does, on the real driver.

An instrument adds expressions to the shader's text, without moving a line, and they write to a side
buffer. The host reads that back in the user's own files, lines and names. Nothing is interpreted.

`statements`, `marked` and `accesses` find where an expression can go, `words` turns values into
uints and back, and `barriers` keeps a barrier in divergent code from hanging. Over these, `races`
is the part of checked mode that watches threads, `tracing` logs one thread, and `surveys` ask all
threads one question. The bounds guards of text/checks.py edit the same text, around these.

llvmpipe allows a thread only so many loop iterations, so what is added has next to no loops.
"""
