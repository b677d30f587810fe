"""HLSL and Slang, through Slang's compiler.

`files` reads what the compiler does not tell: which files a shader is made of, and where each name
is declared. `compiler` has it write Vulkan's GLSL. `interface` and `buffers` give that text the
declarations that one would write by hand, and `text.vulkan` does the rest, as for any such GLSL.
"""

from .translation import translate

__all__ = ["translate"]
