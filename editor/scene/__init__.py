"""The document and its last run, laid out as cards and wires in the graph's units.

`rows` and `summary` say what a node shows, `parts` and `cards` where, and `scene` puts the cards
and the wires' `paths` in their places. `wiring` and `grouping` are the edits that need to know what
the wires carry.
"""
