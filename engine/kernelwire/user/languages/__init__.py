"""Front ends: each turns a shader of another language into a `Source` of compute GLSL.

Every line of that text has its place in the user's own files, and every name that can be seen from
outside is the user's. So all that follows, from ports to checked mode and export, knows only GLSL.
Lines that a front end adds have their place in `shaders/`.
"""
