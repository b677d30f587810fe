"""The engine's advice names flags and JSON. This says the same in the editor's terms."""

import re

_REWORDED = [
    (r", or pass one with --input .*=FILE\.", "."),
    (r", or ask for it with --output .*\.", "."),
    (r"with --output or --output-dir\.", "with Write outputs into… in the File menu."),
    (r'set `outputs` to \{"(\w+)": .*\}\.', r"set “\1 size” among the node's parameters."),
    (r"Give its shape in `outputs`\.", "Set its size among the node's parameters."),
    (r"Give (it|them) in `defines`: \{.*\}\.", r"Give \1 a value on the node."),
]


def for_editor(reason: str) -> str:
    for pattern, words in _REWORDED:
        reason = re.sub(pattern, words, reason)
    return reason
