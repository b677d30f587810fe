"""The entries of the parameters `outputs` and `samplers`."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ...arguments import listed

_STRICT = ConfigDict(extra="forbid", frozen=True, defer_build=True)


Sizes = Annotated[
    tuple[Annotated[int, Field(ge=0)], ...], Field(max_length=8), BeforeValidator(listed)
]


class Output(BaseModel):
    """The elements of an output: those of another port, or a shape."""

    model_config = _STRICT

    like: str | None = None
    shape: Sizes | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.like is None) == (self.shape is None):
            raise ValueError('an output is {"like": PORT} or {"shape": [...]}')
        return self


class Sampler(BaseModel):
    model_config = _STRICT

    filter: Literal["linear", "nearest"] = "linear"
    wrap: Literal["clamp", "repeat", "mirror"] = "clamp"
