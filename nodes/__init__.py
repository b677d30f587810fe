"""The built-in nodes, one family a folder. Importing this registers every one."""

from importlib import import_module
from pkgutil import walk_packages

for _module in walk_packages(__path__, f"{__name__}.", onerror=lambda name: None):  # UNTIL-LANDED
    try:
        import_module(_module.name)
    except Exception as _error:  # UNTIL-LANDED
        print(f"cannot import {_module.name}: {_error!r}", file=__import__("sys").stderr)
