"""Write the pages that come from the source: the node reference and the file's JSON Schema."""

import json
from pathlib import Path

from kernelwire.api.reference import reference, schema


def pages() -> dict[str, str]:
    return {
        "nodes.md": reference(),
        "graph.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
