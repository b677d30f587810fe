"""What a front end starts from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...glsl.preprocess import Preprocessor
from ...glsl.source import Source


@dataclass(frozen=True)
class ShaderText:
    """A shader as the user wrote it, in a `file` or in the node. Includes lie in `folders`.

    `note` is told of each file that is looked for, so that a change to it loads the shader again.
    """

    text: str
    file: Path | None
    folders: Sequence[Path]
    defines: Mapping[str, object]
    note: Callable[[Path], None]

    def expanded(self, extensions: Iterable[str] = ()) -> Source:
        """Through GLSL's preprocessor, on a driver with these extensions."""
        preprocessor = Preprocessor(self.defines, self.folders, extensions, self.note)
        return preprocessor.run(self.text, self.file)
