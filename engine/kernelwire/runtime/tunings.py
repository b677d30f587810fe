"""The best known dispatch settings, by device, kernel and size class, in the user's cache folder."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from ..atomic import replacing
from ..kernel.buffer import Shaped
from ..kernel.dispatch import Dispatch
from ..kernel.trace import Frame, limits


def tunings_path() -> Path:
    """KERNELWIRE_TUNINGS names another file."""
    if chosen := os.environ.get("KERNELWIRE_TUNINGS"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("kernelwire") / "tunings.json"


@cache
def _known() -> dict[str, Dispatch]:
    try:
        settings = json.loads(tunings_path().read_bytes())
        return {key: Dispatch.model_validate(setting) for key, setting in settings.items()}
    except (OSError, ValueError, AttributeError):
        # It is only a cache.
        return {}


def tuning_key(frame: Frame, form: Shaped) -> str:
    """Sizes are in one class while each axis has as many bits."""
    kernel = {name: value for name, value in frame.params.items() if not isinstance(value, float)}
    plain = json.dumps(kernel, sort_keys=True, default=lambda _: "wired")
    size = "x".join(str(length.bit_length()) for length in form.shape)
    return f"{limits().name} | {frame.type} {plain} | {form.dtype} {size}"


def tuned(frame: Frame, form: Shaped) -> Dispatch | None:
    frame.tuning = tuning_key(frame, form)
    return _known().get(frame.tuning)


def remember(key: str, setting: Dispatch | None) -> None:
    """Have `auto` use this setting from now on, or with None the engine's own choice."""
    _known.cache_clear()
    known: dict[str, Any] = {**_known(), key: setting}
    written = {
        key: setting.model_dump(exclude_defaults=True)
        for key, setting in sorted(known.items())
        if setting
    }
    with replacing(tunings_path()) as draft:
        draft.write_text(json.dumps(written, indent=1), encoding="utf-8")
    _known.cache_clear()
