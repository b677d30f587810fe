"""The shader debugger: one thread's steps, and a value over all threads.

The worker runs a kernel once more with its source instrumented, and sends back a log. Stepping is
moving through that log, so it is instant and goes both ways. `stepping`, `variables`, `grids`,
`targets` and `debugger` need no window; the other modules draw them.
"""
