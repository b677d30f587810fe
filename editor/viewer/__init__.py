"""The viewer: one value as a picture, a plot, points, a table or a histogram."""
