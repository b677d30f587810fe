"""The editor's logic, with no window in it. Each group builds on those above it.

The document:  `state` holds it, with undo. `edits`, `annotations`, `bodies` and `clipboard` are
               pure functions on it, `ports` keeps each node's ports, and `values` and `dispatch`
               read typed text. `formatting` writes words and amounts.
The scene:     `rows` and `summary` say what a node shows, `cards` where, and `scene` puts cards
               and wires in their places. `geometry`, `paths`, `arrange` and `detail` are its sums.
               `wiring` and `grouping` are the edits that need to know what the wires carry.
The user:      `mouse` turns the pointer into `gestures`, `connecting` drags, edits of `fields` and
               `menus`. `actions` and `tidying` serve the window's commands, `adding` the `palette`,
               and `feedback` a wire that closes a cycle. All share a `board`, over which
               float `popups`, `chrome` and `tips`.
"""
