"""The viewer: one value, looked at closely."""
