"""What the nodes that find regions ask of a picture."""

from kernelwire.errors import NodeError
from kernelwire.kernel import Buffer, term


def check_plain(name: str, x: Buffer) -> None:
    """Refuse all but one real number for each element, on 1 to 3 axes."""
    if term(x).dtype.kind == "c":
        raise NodeError(f"{name} holds complex numbers. Compare their `abs` with something first.")
    if x.cell != 1:
        raise NodeError(f"{name} has {x.cell} channels. Make it gray with `color` first.")
    if not 1 <= len(x.space) <= 3:
        raise NodeError(f"{name} is {x.describe()}, and regions are found on 1 to 3 axes.")
