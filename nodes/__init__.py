"""The built-in nodes, one family a folder. Most are in a file of their own name."""
