"""A third party's node pack."""

from pathlib import Path

from kernelwire.kernel import Buffer, Kernel, New, each, node

LEAKY = Kernel(Path(__file__).with_name("leaky.comp"))


@node(reference=lambda x, knee, slope: x.clip(knee) + slope * (x - knee).clip(max=0))
def leaky(x: Buffer, knee: float = 0.5, slope: float = 0.1) -> Buffer:
    """Flatten what lies below a knee."""
    (out,) = LEAKY(each(x), x=x, result=New(x), knee=knee, slope=slope)
    return out
