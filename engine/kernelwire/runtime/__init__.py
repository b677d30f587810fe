"""Running graphs: the walk that traces nodes, the segments that it leaves, and their reports."""
