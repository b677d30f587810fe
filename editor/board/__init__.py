"""What the user does on the canvas. `canvas` only reads the mouse for it, and paints it.

`mouse` turns the pointer into `gestures`, `connecting` drags, edits of `fields`, and `menus`.
`actions` and `tidying` serve the window's commands, `adding` the `palette`, and `feedback` a wire
that closes a cycle. All share a `Board`, over which float `popups`, `chrome` and `tips`.
"""
