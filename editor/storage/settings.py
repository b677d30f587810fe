"""The user's settings and recent files."""

from contextlib import suppress
from pathlib import Path
from typing import Self

from platformdirs import user_config_path
from pydantic import BaseModel, Field

from kernelwire.errors import FileError

from ..engine import replacing

SCALES = (0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)
MOST_RECENT = 8


def _path() -> Path:
    return user_config_path("kernelwire") / "editor.json"


class Settings(BaseModel):
    """The user's preferences. A failure to read or write them is ignored."""

    scale: float = Field(default=1.0, ge=SCALES[0], le=SCALES[-1])
    recent: list[Path] = []

    @classmethod
    def load(cls) -> Self:
        try:
            return cls.model_validate_json(_path().read_bytes())
        except (OSError, ValueError):
            return cls()

    def save(self) -> None:
        with suppress(FileError, ValueError), replacing(_path()) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")

    def remember(self, path: Path) -> None:
        # Another window may have added its own since.
        others = [other for other in self.load().recent if other != path]
        self.recent = [path, *others][:MOST_RECENT]
        self.save()
