"""What a trace is made of: buffers, terms, and the ops that launch kernels. Plain values only."""
