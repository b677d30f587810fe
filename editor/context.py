"""`Context`: the objects that every panel needs, such as the editor's state and its dialogs."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .client.client import WorkerClient
from .dialogs.dialog import Dialogs
from .model.state import EditorState
from .storage.drafts import Drafts
from .storage.places import is_bundled
from .widgets.toolkit import Toolkit

# Seconds for which a message stays.
NEWS_TIME, ERROR_TIME = 6, 15


class Messages:
    """The latest message for the status bar, which expires."""

    def __init__(self) -> None:
        self.is_error, self._text, self._until = False, "", 0.0

    @property
    def text(self) -> str:
        return self._text if time.monotonic() < self._until else ""

    def say(self, text: str) -> None:
        self.is_error, self._text, self._until = False, text, time.monotonic() + NEWS_TIME

    def show_error(self, text: str) -> None:
        self.is_error, self._text, self._until = True, text, time.monotonic() + ERROR_TIME


@dataclass
class Context:
    toolkit: Toolkit
    state: EditorState
    client: WorkerClient
    messages: Messages
    dialogs: Dialogs
    drafts: Drafts = field(default_factory=Drafts)

    @property
    def active(self) -> str | None:
        """The active node, as reports name it."""
        return self.state.active and self.state.prefix + self.state.active

    @property
    def folder(self) -> Path:
        """Where to start looking for the user's files."""
        folder = self.state.root.folder
        return Path.cwd() if is_bundled(folder) else folder
