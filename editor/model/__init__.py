"""The editor's logic: the document and its edits, undo, and the canvas's geometry. No window."""
