"""`Session`, and how it chooses between the cache, a replay and a new trace."""
