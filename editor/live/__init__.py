"""Running the graph while it is edited. Nothing here needs a window."""
