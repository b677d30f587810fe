"""Unpack conda-forge's Python for Windows into the folder that is named. `scripts/wine` uses it."""

import asyncio
import sys
from pathlib import Path

import rattler


async def fetch(prefix: Path) -> None:
    windows = rattler.GenericVirtualPackage(
        rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
    )
    packages = await rattler.solve(
        ["conda-forge"],
        # Python 3.12 calls WMI and CopyFile2, either of which aborts Wine 8.
        ["python 3.11.*", "pip"],
        platforms=["win-64", "noarch"],
        virtual_packages=[windows],
    )
    await rattler.install(
        packages, target_prefix=prefix, platform=rattler.Platform("win-64"), show_progress=False
    )


asyncio.run(fetch(Path(sys.argv[1]).resolve()))
