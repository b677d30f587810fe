"""Shader text: templates, includes, expressions and operations. Nothing here needs a GPU."""
