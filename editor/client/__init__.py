"""The window's side of running the graph while it is edited. It is tested with no window."""
