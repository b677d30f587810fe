"""Float sums at the positions that very many values go to.

An atomic addition of floats rounds each time, and with equal values always the same way: five
million times 0.1 comes out 4% off. Sums of integers are exact, but take a launch to find a scale
and three words for each position. So a sample of the positions finds the crowded ones, and only
those are summed as integers, in a hash table. With none crowded, the extra launches end at once.
"""

from dataclasses import dataclass, replace

from kernelwire.kernel import UINT32, Buffer, Form, Fused, Kernel, Term, Update, cover, zeros

SAMPLE, SUMS, TOTALS = (Kernel(f"array/crowd_{name}.comp") for name in ("sample", "sums", "totals"))

# So many roundings of 2^-24 stay within 1e-4, even if all go one way.
FEW = 1600
# One value in so many is sampled.
SPACING = 128
# Values for each thread of the launch that sums.
RUN = 64
_FIRST_ROW, _ROW_WORDS = 1025, 5


@dataclass(frozen=True)
class Crowds:
    """The table of array/crowds.glsl."""

    table: Buffer

    @classmethod
    def among(cls, positions: Term) -> "Crowds":
        samples = positions.size // SPACING
        slots = 2 << samples.bit_length()
        empty = cls(zeros(Form((_FIRST_ROW + _ROW_WORDS * slots,), UINT32)))
        sampled = Fused(positions, reuse=1 / SPACING)
        return cls(*SAMPLE(cover(samples), positions=sampled, spacing=SPACING, **empty.arguments))

    @property
    def slots(self) -> int:
        return (self.table.size - _FIRST_ROW) // _ROW_WORDS

    @property
    def arguments(self) -> dict[str, Update | int]:
        """What a launch that changes the table takes."""
        return {"crowds": Update(self.table), "slots": self.slots}

    def added_to(self, totals: Buffer, positions: Term, values: Term) -> Buffer:
        """The totals with the crowded positions' values, whose peaks the table must hold."""
        (table,) = SUMS(
            replace(cover(values.size, per_thread=RUN), work=16),
            positions=Fused(positions),
            values=Fused(values),
            count=values.size,
            **self.arguments,
        )
        (out,) = TOTALS(
            cover(self.slots),
            totals=Update(totals),
            crowds=table,
            slots=self.slots,
            count=values.size,
        )
        return out
