"""What a graph file holds for the editor alone. None of it changes what the graph computes.

A name here that is no node's is not an error: it is saved back, and the editor leaves it out.
"""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

Pair: TypeAlias = tuple[FiniteFloat, FiniteFloat]
FrameColor: TypeAlias = Literal["gray", "blue", "teal", "green", "yellow", "red", "purple"]


class Annotation(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Note(Annotation):
    """Text on the canvas."""

    text: str
    position: Pair = (0, 0)
    size: Pair = (240, 120)


class NodeFrame(Annotation):
    """A titled box around some nodes and notes, which follows them wherever they are."""

    title: str = ""
    color: FrameColor = "gray"
    nodes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Reroute(Annotation):
    """A point that wires from `source` are drawn through.

    They come straight from the source, or from the point `after`, and go on to the `readers`
    and to any points that come after this one.
    """

    source: str
    position: Pair
    readers: tuple[str, ...] = ()
    after: str | None = None


class OpeningView(Annotation):
    """How the editor first shows the graph.

    The canvas shows `area`: left, top, right and bottom. The viewer shows `node`, or one `port` or
    `field` of it, as `look`. A picture is `zoom` times its fitted size around `center`, which is x
    and y from 0 to 1. Labels lie `over` the picture of another node. With `play`, the graph starts
    to play.
    """

    area: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    node: str | None = None
    port: str | None = None
    field: str | None = None
    look: Literal["picture", "plot", "points", "table", "histogram"] | None = None
    zoom: Annotated[FiniteFloat, Field(gt=0)] = 1
    center: Pair = (0.5, 0.5)
    play: bool = False
    over: str | None = None
