"""Looking at buffers where they are: only what is shown comes back from the GPU."""
