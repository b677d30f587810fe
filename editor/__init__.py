"""The editor. The worker process imports this package too, so the window is imported late."""

from pathlib import Path


def main(path: Path | None = None, device: int | None = None, presenting: bool = False) -> None:
    """Open the window on a graph file, or on the start page, and return when it is closed."""
    from .desktop import desktop

    desktop()
    from .app import App

    App(path, device, presenting).run()
