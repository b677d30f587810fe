"""`Desktop`: the services of a system, as far as they can be had on any."""

import shlex
import subprocess
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import typer

from kernelwire.errors import FileError

from .keyboard import GlfwKeyboard, Keystroke
from .screen import Screen


@dataclass(frozen=True)
class Drop:
    """Files that were dropped together, and the pixel of the window on which they fell."""

    paths: tuple[Path, ...]
    pixel: tuple[float, float]


class Desktop:
    """`drops` and `keys` are filled while a frame is rendered or input is waited for."""

    # Whether `wait` ends when input comes. If not, only a frame can notice input.
    wakes_on_input = False

    def __init__(self) -> None:
        self.screen = Screen(0, 0, 1536, 864)
        self.drops: deque[Drop] = deque()
        self.keys: deque[Keystroke] = deque()

    def attach(self) -> None:
        """Call it once the window is shown."""
        self._keyboard = GlfwKeyboard(self.keys)

    def set_title(self, title: str) -> None:
        import dearpygui.dearpygui as dpg

        dpg.set_viewport_title(title)

    def wait(self, seconds: float) -> bool:
        """Wait for at most so long, and tell whether input ended the wait."""
        time.sleep(seconds)
        return False

    def edit_file(self, path: Path, command: str | None) -> None:
        """Open a text file with this command, or else with the system's program for it."""
        if command:
            subprocess.Popen([*shlex.split(command), path])
        elif typer.launch(str(path)):
            raise FileError(
                f"no program opens {path.name}. Name one in VISUAL, or open it yourself."
            )
