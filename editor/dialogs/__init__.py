"""Dialogs, shown one at a time over the dimmed window."""
