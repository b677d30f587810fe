import numpy as np
import pytest
import soundfile

import kernelwire as kw


def test_the_chord_has_its_three_tones():
    result = kw.load("spectrum").run(write=False)
    spectrum = result["spectrum"]
    assert result["loudest"] == 440
    amplitudes = np.interp([440, 550, 660], spectrum["hz"], spectrum["amplitude"])
    assert amplitudes == pytest.approx([0.4, 0.25, 0.15], abs=0.002)


def test_another_sound_meets_the_check(tmp_path):
    tone = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(4001) / 8000)
    soundfile.write(path := tmp_path / "tone.wav", np.stack([tone, tone], 1), 8000)
    result = kw.load("spectrum").run({"sound": path}, write=False)
    assert result["loudest"] == pytest.approx(1000, abs=2)
