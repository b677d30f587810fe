"""`Result`: a run's outputs, with its reports."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import GraphError, KernelwireError, suggest
from ..ir.buffer import Buffer, Form
from .reports import LaunchReport, NodeReport, Reports


class MissingOutput(GraphError, KeyError):
    """A result has no output of that name."""


class Result(Mapping[str, Any]):
    """The graph's outputs by name: NumPy arrays, or buffers if they were not downloaded.

    `forms` tells which of them are pictures, and `step` is the number of the last pass. `files`
    were read, and `written` were written. `Session.inspect` fills `errors` and `buffers`, which
    holds values by node and port. `live` has those of "clock", "mouse", "key" and "video" that
    the last pass read.
    """

    live: frozenset[str] = frozenset()

    def __init__(
        self,
        outputs: dict[str, Buffer],
        download: bool,
        reports: Callable[[], Reports],
        warnings: list[str],
        device: str,
        step: int,
    ) -> None:
        self._outputs: Mapping[str, Any] = outputs
        self._pictures: Collection[str] = ()
        if download:
            self._outputs = {name: buffer.numpy() for name, buffer in outputs.items()}
            self._pictures = [name for name, buffer in outputs.items() if buffer.channels]
        self._build = reports
        self.warnings, self.device, self.step = warnings, device, step
        self.errors: list[KernelwireError] = []
        self.buffers: dict[str, dict[str, Buffer]] = {}
        self.files: list[Path] = []
        self.written: list[Path] = []

    @property
    def forms(self) -> dict[str, Form]:
        return {
            name: it.downloaded
            if isinstance(it, Buffer)
            else Form(it.shape, it.dtype, name in self._pictures)
            for name, it in self._outputs.items()
        }

    @cached_property
    def _reports(self) -> Reports:
        return self._build()

    @property
    def nodes(self) -> dict[str, NodeReport]:
        return self._reports[0]

    @property
    def launches(self) -> list[LaunchReport]:
        """Every launch, in order."""
        return self._reports[1]

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str) or name not in self._outputs:
            raise MissingOutput(f"there is no output {name!r}. {suggest(str(name), self._outputs)}")
        return self._outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __getstate__(self) -> dict[str, Any]:
        """With the reports made, since what makes them holds on to the GPU's objects."""
        return vars(self) | {"_reports": self._reports, "_build": None}

    def __repr__(self) -> str:
        return f"<Result {', '.join(f'{n}: {form.describe()}' for n, form in self.forms.items())}>"

    def _repr_html_(self) -> str:
        """Pictures and tables, for notebooks."""
        from .display import as_html

        return as_html(self)

    def to_dict(self) -> dict[str, Any]:
        """The report, as `--report` writes it."""
        return {
            "device": self.device,
            "step": self.step,
            "nodes": {id: node.to_dict() for id, node in self.nodes.items()},
            "launches": [launch.to_dict() for launch in self.launches],
            "warnings": self.warnings,
            "written": [str(path) for path in self.written],
        }
