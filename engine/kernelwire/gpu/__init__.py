"""The device: the only code that talks to OpenGL."""
