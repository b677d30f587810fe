"""The `kernelwire` command.

A command's module holds its options and its printing, and imports the engine only inside
functions: the work is done in the worker process, and `--help` should not wait for NumPy.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from ..api.worker import Interrupted, start_early
from ..collector import importing
from ..errors import KernelwireError

if TYPE_CHECKING:
    import typer

# Each command's module and function.
COMMANDS = {
    "edit": "edit",
    "present": "edit",
    "run": "run",
    "test": "test",
    "debug": "debug",
    "batch": "batch",
    "export": "export",
    "tune": "tune",
    "validate": "listings",
    "examples": "listings",
    "nodes": "listings",
    "devices": "listings",
}


def application() -> "typer.Typer":
    # Late, so that a worker which is started early loads meanwhile.
    import typer

    app = typer.Typer(
        help="GPU compute as a graph of nodes. `kernelwire [GRAPH]` opens the editor.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, module in COMMANDS.items():
        app.command(name)(getattr(import_module(f"{__name__}.{module}"), name))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments == ["--version"]:
        print(f"kernelwire {import_module('kernelwire').__version__}")
        return
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["edit", *arguments]
    try:
        # A worker finds only the packs that were named before it started.
        if arguments[0] == "run" and not any(it.startswith("--pack") for it in arguments):
            start_early()
        with importing():
            from .console import print_any_text

            command = application()
        print_any_text()
        command(arguments, prog_name="kernelwire")
    except KernelwireError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        # Such as a name that is too long, or a working folder that is gone.
        _fail(f"{error.filename or 'a file or folder'}: {error.strerror or error}.", 2)
    except KeyboardInterrupt:
        sys.exit(Interrupted.exit_status)


def _fail(message: str, status: int) -> None:
    from .console import print_error

    print_error(message)
    sys.exit(status)
