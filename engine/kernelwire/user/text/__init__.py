"""Users' compute shaders as text: from a file as people write it to one that the engine can run.

`glsl.preprocess` expands includes and macros, `declarations` reads the interface from the result,
and `shader` gives the text for the driver, instrumented by `checks` if asked. No step adds or drops
a line of the expanded text, so one table maps every message back to the user's own file and line.
`module` reads the same interface from SPIR-V.
"""
