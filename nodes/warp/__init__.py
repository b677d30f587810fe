"""Reading an array between its elements, as scipy.ndimage does."""
