"""The code pane's model: text, caret, selection, undo, search and completion, with no window."""
