"""Between grids and geometry: lines and surfaces of one level, and points drawn into bins."""
