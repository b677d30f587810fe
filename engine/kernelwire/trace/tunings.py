"""The best known dispatch settings, by device, kernel and size class, kept for each user."""

import json
import os
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from ..atomic import replacing
from ..digest import digest
from ..graph import Bound
from ..ir.buffer import Buffer
from ..ir.dispatch import Dispatch
from ..ir.limits import Limits
from ..ir.terms import Operand
from ..kernel.trace import Stamp, stamp


def tunings_path() -> Path:
    """KERNELWIRE_TUNINGS names another file."""
    if chosen := os.environ.get("KERNELWIRE_TUNINGS"):
        return Path(chosen)
    return _default_path()


@cache
def _default_path() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("kernelwire") / "tunings.json"


@lru_cache(maxsize=1)
def _saved(path: Path, _when: Stamp) -> dict[str, Dispatch]:
    try:
        settings = json.loads(path.read_bytes())
        return {key: Dispatch.model_validate(setting) for key, setting in settings.items()}
    except (OSError, ValueError, AttributeError):
        # It is only a cache.
        return {}


def saved_stamp() -> Stamp:
    """It changes when the saved settings do."""
    return stamp(tunings_path())


def saved_tunings() -> Mapping[str, Dispatch]:
    """The settings that `auto` stands for, by `tuning_key`."""
    return _saved(path := tunings_path(), stamp(path))


def tuning_key(node: Bound, inputs: Mapping[str, Operand], limits: Limits) -> str:
    """Sizes are in one class while each axis has as many bits. Sliders do not count."""
    params = {name: value for name, value in node.params.items() if name != "uniforms"}
    structure = [(name, value) for name, value in params.items() if not isinstance(value, float)]
    kernel = digest(structure, [stamp(path) for path in node.ports.files])[:12]
    sizes = [
        f"{value.dtype.str} {'x'.join(str(length.bit_length()) for length in value.shape)}"
        for value in inputs.values()
        if isinstance(value, Buffer)
    ]
    return " | ".join([limits.name, f"{node.type.name} {kernel}", *sizes])


def remember(key: str, setting: Dispatch | None) -> None:
    """Have `auto` use this setting from now on, or with None the engine's own choice."""
    path = tunings_path()
    settings = {**_saved(path, stamp(path)), key: setting}
    written = {key: one.model_dump(exclude_defaults=True) for key, one in settings.items() if one}
    with replacing(path) as draft:
        draft.write_text(json.dumps(written, indent=1, sort_keys=True), encoding="utf-8")
