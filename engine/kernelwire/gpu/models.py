"""What OpenGL does not report of a GPU, guessed from its name. Others get the safe answer."""

import re

# The best first.
KINDS = ("discrete", "integrated", "software")

_SOFTWARE = re.compile(r"llvmpipe")
_DATA_CENTRE = re.compile(r"\bTesla\b|NVIDIA (G?[AHB][1-8]00|A[134]0G?|L[24]0?S?)\b")
_DISCRETE = re.compile(
    r"NVIDIA(?! Tegra)|GeForce|Quadro|Tesla|^NV[0-9A-F]+$|Instinct"
    r"|Radeon( ?\(TM\))? (RX \d|RX Vega( [56]| \(|$)|Pro|PRO|VII|R9 )"
    r"|Arc( ?\((TM|tm)\))?( Pro)? [AB]\d\d|\((DG[12]|BMG)\b"
)
# Intel's graphics had doubles up to Comet Lake, and again from Meteor Lake. Only Mesa names the
# chip. Every NVIDIA and AMD GPU with OpenGL 4.3 has them.
_HAS_DOUBLES = re.compile(
    r"llvmpipe|NVIDIA|GeForce|Quadro|Tesla|AMD|Radeon"
    r"|\((BDW|SKL|KBL|AML|CFL|WHL|CML|MTL|ARL|LNL|BMG|PTL)\b"
)


def kind(name: str) -> str:
    """One of KINDS."""
    if _SOFTWARE.search(name):
        return "software"
    return "discrete" if _DISCRETE.search(name) else "integrated"


def has_doubles(name: str) -> bool:
    """Whether its hardware computes in float64. Drivers offer doubles whether or not it does."""
    return bool(_HAS_DOUBLES.search(name))


def dispatch_steps(name: str) -> int | None:
    """The loop iterations that one dispatch may take over all its threads, or None for any number.

    Windows resets a GPU that is busy with one dispatch for 2 s, and Intel's Linux driver after as
    little as 640 ms. An iteration is a load and a little arithmetic. The limits allow 0.1 s at an
    assumed 2.5 billion a second for integrated graphics, and 40 billion for a graphics card.
    """
    if _SOFTWARE.search(name) or _DATA_CENTRE.search(name):
        return None
    return 2**32 if _DISCRETE.search(name) else 2**28
