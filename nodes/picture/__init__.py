"""The size and the colours of pictures."""
