from kernelwire.kernel import Buffer, node

from .march import marched


@node()
def isosurface(x: Buffer, level: float | Buffer | None = None) -> Buffer:
    """The surface on which a volume crosses a level, by marching cubes.

    It is closed, except where it meets the volume's sides or a NaN: neighbouring triangles have
    the same bits in the vertices that they share. Vertices run anticlockwise when seen from the
    lower values. Write it to a .ply or .obj file with `output`.

    Args:
        x: D×H×W numbers.
        level: By default, halfway between the least and the greatest.

    Returns:
        out: N×3×3 triangles, whose vertices are (slice, row, column).
    """
    return marched(x, level, 3)
