"""Finding room for a new card."""

from math import dist

from ..model.geometry import Box, Point
from ..scene.cards import WIDTH
from .board import Board


def free_place(board: Board, wanted: Point, size: Point = (WIDTH, 270)) -> Point:
    """The nearest place to `wanted` where a new node covers no other, even once those have run."""
    near = Box.at(wanted, *size).grown(800)
    scene = board.scene
    others = [
        Box.at(box.corner, box.width, scene.room_for(id)).grown(12)
        for id, box in scene.boxes.items()
        if box.meets(near)
    ]
    steps = range(-12, 13)
    boxes = [Box.at((wanted[0] + 60 * x, wanted[1] + 60 * y), *size) for x in steps for y in steps]
    boxes.sort(key=lambda box: dist(box.corner, wanted))
    return next((box.corner for box in boxes if not any(map(box.meets, others))), wanted)
