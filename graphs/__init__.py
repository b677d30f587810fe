"""Example graphs and their data."""
