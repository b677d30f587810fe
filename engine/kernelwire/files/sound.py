"""WAV and other sound files, through soundfile."""

import re
from pathlib import Path

import numpy as np

from ..dtypes import Array, describe
from ..errors import FileError
from .loaded import Loaded, check_size
from .samples import Warn, check_real, chosen, clipped

READABLE = (".wav", ".aif", ".aiff", ".flac", ".mp3", ".ogg")
DEFAULT_RATE = 44_100
_SUBTYPES = {"int16": "PCM_16", "int32": "PCM_32", "float32": "FLOAT", "float64": "DOUBLE"}
# libsndfile reads what it can of a damaged file, and tells only its log.
_CUT = re.compile(
    r"(data|SSND|riff) : \d+ \(should be|frame count \d+ does not match|Junk after|lacks an end"
)
_UNREAD = re.compile(r"Unknown chunk marker|Have 0 marker")


def read(path: Path, *, wide: bool) -> Loaded:
    import soundfile

    with soundfile.SoundFile(path) as sound:
        check_size((sound.frames, sound.channels))
        samples = sound.read(sound.frames, "float64" if wide else "float32", always_2d=True)
        is_cut = len(samples) < sound.frames or _CUT.search(sound.extra_info)
        if not len(samples) and _UNREAD.search(sound.extra_info):
            raise FileError(
                "its header counts no samples, as when a recording is interrupted. "
                "Repair it in a sound editor."
            )
        warnings = ("it is shorter than its header says, or lacks its end.",) if is_cut else ()
        return Loaded(samples, channels=True, rate=float(sound.samplerate), warnings=warnings)


def write(path: Path, array: Array, dtype: str | None, rate: float | None, warn: Warn) -> None:
    import soundfile

    check_real(array)
    if array.ndim not in (1, 2) or (array.ndim == 2 and not 0 < array.shape[1] <= 256):
        raise FileError(f"a sound is samples×channels, and this is {describe(array.shape)}.")
    if rate is None:
        warn(f"no rate was given, so the sound plays at {DEFAULT_RATE:,} Hz.")
        rate = DEFAULT_RATE
    if not 1 <= rate < 2**31:
        raise FileError(f"a sound cannot have {rate:g} samples a second.")
    stored = chosen(dtype, tuple(_SUBTYPES))
    samples = array.astype(np.float64)
    if stored.kind == "i":
        # Reading divides by 2¹⁵ or 2³¹, so the same factor brings back the same samples.
        top = np.iinfo(stored).max
        samples = clipped(samples, -1, 1, warn, slack=1e-6) * (top + 1)
        samples = np.minimum(np.rint(samples), top)
    soundfile.write(path, samples.astype(stored), round(rate), _SUBTYPES[stored.name], format="WAV")
