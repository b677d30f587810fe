"""The open document, and edits of it. Like `scene` and `board` above it, it needs no window.

`state` holds the document, with undo. `edits`, `annotations`, `bodies`, `clipboard` and
`saved_nodes` are functions on it. `ports` keeps each node's ports, `hints` and `shader_settings`
say how its values are edited, and `values` and `dispatch` read what is typed for them.
"""
