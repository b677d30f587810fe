"""What the editor keeps on disk. Nothing here needs a window."""
