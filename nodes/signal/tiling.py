"""How workgroups and their threads share out the results of a matrix product.

The more sums a thread keeps, the fewer values it reads for each product. But large tiles leave a
small product with too few groups, and a thin one with most of each tile empty.
"""

from dataclasses import dataclass

from kernelwire.kernel import FLOAT32, FLOAT64, INT32, UINT32, DType, ceil_div, limits

QUADS = {FLOAT32: "vec4", FLOAT64: "dvec4", INT32: "ivec4", UINT32: "uvec4"}

THREADS = 128
# How many tiles of each large size keep a large card evenly busy. On an H200, 1536² takes 0.235 ms
# as 288 tiles of 128×64, and 0.207 as 576 of 64×64.
BUSY_TILES = {128 * 128: 200, 128 * 64: 400}


@dataclass(frozen=True)
class Tiling:
    """A group's rows and columns, of which a thread makes `down` × `across` blocks of 4×4.

    It adds a `slab` of terms at a time, and keeps so many slabs as it has `buffers`.
    """

    rows: int
    columns: int
    down: int
    across: int
    slab: int
    buffers: int

    @property
    def threads(self) -> int:
        return self.rows * self.columns // (16 * self.down * self.across)

    def count(self, rows: int, columns: int) -> tuple[int, int]:
        """The tiles down and across a result."""
        return ceil_div(rows, self.rows), ceil_div(columns, self.columns)


def tiling_for(rows: int, columns: int, depth: int, matrices: int, dtype: DType) -> Tiling | None:
    """None where a thread for each result does better."""
    device = limits()
    if dtype not in QUADS or depth < 8 or (dtype == FLOAT64 and device.emulate_64_bits):
        return None
    if device.software:
        if min(rows, columns) < 32 or dtype != FLOAT32:
            return None
        is_large = min(rows, columns) > 64 and rows * columns * matrices >= 2**20
        return Tiling(128, 128, 2, 2, 8, 2) if is_large else Tiling(64, 64, 1, 1, 16, 2)
    if max(rows, columns) <= 16 and (depth <= 64 or min(rows, columns) <= 8):
        return None

    height, width = (min(max(1 << (size - 1).bit_length(), 8), 128) for size in (rows, columns))
    while height * width > (128 * 64 if dtype == FLOAT64 else 128 * 128) or (
        ceil_div(rows, height) * ceil_div(columns, width) * matrices
        < BUSY_TILES.get(height * width, 0)
    ):
        height, width = (height // 2, width) if height > width else (height, width // 2)
    blocks = height * width // (16 * THREADS)
    if blocks == 8:
        # Only NVIDIA is known to have the registers for 128 sums a thread. On an H200, 4096² takes
        # 2.94 ms with those and 3.11 with 64; deeper or shallower slabs and larger tiles, longer.
        return Tiling(height, width, 4 if "NVIDIA" in device.driver else 2, 2, 8, 2)
    if blocks == 4:
        return Tiling(height, width, 2, 2, 8, 1)
    return Tiling(height, width, max(blocks, 1), 1, 16, 1)
