"""The Dear PyGui application."""
