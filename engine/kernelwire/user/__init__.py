"""Users' own shaders, from a file as people write it to a launch.

`languages/` turns Shadertoy, HLSL and Slang into GLSL. `text/` reads a shader's interface and
rewrites it for the driver, with no GPU, and `instrument/` adds the race check or the debugger.
`program` loads one and keeps it until its files change. `node/` is the `kernel` node, which binds
it to buffers, and `dispatch` gives it exactly the workgroups that its setting asks for.
"""
