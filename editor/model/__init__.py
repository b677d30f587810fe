"""The editor's logic, with no window in it. Each group builds on those above it.

The document:  `state` holds it, with undo. `edits`, `bodies` and `clipboard` are pure functions
               on it, `ports` keeps each node's ports, and `values` and `dispatch` read typed text.
               `formatting` writes words and amounts.
The scene:     `rows` and `summary` say what a node shows, `cards` where, and `scene` puts cards
               and wires in their places. `geometry`, `arrange` and `detail` are its arithmetic.
               `wiring` and `grouping` are the edits that need to know what the wires carry.
The user:      `mouse` turns the pointer into `gestures`, edits of `fields` and `menus`. `actions`
               serves the window's commands, and `adding` the `palette`. All share a `board`,
               over which float `popups`, `chrome` and `tips`.
"""
