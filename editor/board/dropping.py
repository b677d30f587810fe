"""Files that are dropped on the canvas become the nodes that read them."""

import re
from collections.abc import Iterable
from pathlib import Path

from kernelwire.errors import FileError

from ..engine import READABLE, SHADER_SUFFIXES, Document, Node, files, pictures
from ..model.formatting import sentence
from ..model.geometry import Point
from ..model.shaders import kernel_of
from ..storage.places import file_name
from . import adding
from .board import Board
from .placing import free_place

PICTURES = (*pictures.READABLE, ".tif", ".tiff")


def is_graph(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def reader_of(path: Path, document: Document) -> Node:
    """The node that reads this file."""
    suffix, name = files.suffix_of(path), file_name(document, path)
    if files.is_dataset(path):
        return Node(type="input", params={"path": name})
    if not path.is_file():
        raise FileError(f"cannot add {path.name}: it is not a file.")
    if suffix in SHADER_SUFFIXES:
        return kernel_of({"file": name}, document.folder)
    if suffix in files.video.READABLE and suffix not in READABLE:
        return Node(type="video", params={"path": name})
    if suffix in READABLE:
        return Node(type="image" if suffix in PICTURES else "input", params={"path": name})
    if is_graph(path):
        raise FileError(f"cannot open {path.name} among other files. Drop a graph by itself.")
    raise FileError(
        f"cannot add {path.name}: it is no picture, table, array, sound, video or shader."
    )


def add_files(board: Board, paths: Iterable[Path], pixel: Point | None) -> None:
    """Add and select a node for each file that has one, near a pixel, as one step of undo."""
    place, gesture = board.view.to_graph(pixel or board.here), object()
    added = []
    for path in paths:
        try:
            node = reader_of(path, board.document)
        except FileError as error:
            board.window.say(sentence(str(error)))
            continue
        name = re.sub(r"\W+", "_", files.stem_of(path)).strip("_") or node.type
        added.append(adding.add(board, name, node, free_place(board, place), gesture))
    if added:
        board.select(*added)
