"""From a planned launch to the text of its shader, and the layout of its uniforms."""
