"""The entries of the parameters `outputs` and `samplers`."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ...arguments import listed
from ...ir.shader import Comparison

_STRICT = ConfigDict(extra="forbid", frozen=True, defer_build=True)
_SAMPLING = {
    "point": ("filter", "nearest"),
    "repeat": ("wrap", "repeat"),
    "mirror": ("wrap", "mirror"),
}


Sizes = Annotated[
    tuple[Annotated[int, Field(ge=0)], ...], Field(max_length=8), BeforeValidator(listed)
]
Factor = Annotated[float, Field(gt=0, le=2**31)]


class Output(BaseModel):
    """The elements of an output: those of another port, perhaps scaled, or a shape."""

    model_config = _STRICT

    like: str | None = None
    shape: Sizes | None = None
    scale: Factor | tuple[Factor, ...] | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.like is None) == (self.shape is None):
            raise ValueError('an output is {"like": PORT} or {"shape": [...]}')
        if self.scale is not None and self.like is None:
            raise ValueError('a "scale" goes with "like"')
        return self


class Sampler(BaseModel):
    model_config = _STRICT

    filter: Literal["linear", "nearest"] = Field(
        default="linear", description="How it reads between pixels."
    )
    wrap: Literal["clamp", "repeat", "mirror"] = Field(
        default="clamp", description="What it reads beyond the edges."
    )
    compare: Comparison = Field(
        default="less_equal",
        description="How a shadow sampler compares its reference with a depth.",
    )

    def as_named(self, name: str) -> "Sampler":
        """With what is unset taken from a separate sampler's name, as in Unity: `pointRepeat`."""
        asked = dict(setting for word, setting in _SAMPLING.items() if word in name.lower())
        return Sampler.model_validate(asked | self.model_dump(exclude_unset=True))
