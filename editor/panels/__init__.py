"""The panels around the canvas. Each draws the state when it has changed, and edits it."""
