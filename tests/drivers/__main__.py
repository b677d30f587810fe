"""Check the shaders on drivers other than the system's: `make test-drivers`.

Of the drivers that scripts/install-drivers sets up, only zink runs anything. So for each driver the
tests run on zink, with the engine told that it has that driver's limits. For Intel and AMD, the
shaders that this made then go to the vendor's own compiler. Each step is a process of its own,
since a driver is chosen when its libraries load.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

# Part of the name that each driver gives its device.
DEVICES = {"zink": "zink", "intel": "Iris(R) Xe", "amd": "AMD Radeon"}
# The processor seconds in which a shader must compile, by the start of its test's name.
LONG_FUNCTIONS = "tests/nodes/elementwise/test_precision.py::test_long_functions"
EXAMPLES_AND_EDITOR = [
    "tests/graphs/test_examples.py",
    "tests/editor/client/test_queries.py",
    "tests/editor/shell/test_templates.py",
]
SECONDS = {LONG_FUNCTIONS: 0.5, **dict.fromkeys(EXAMPLES_AND_EDITOR, 2.0)}


def python_on(settings, *arguments, **variables):
    """Run a module with a driver's settings, and say whether it succeeded."""
    command = (
        f". {shlex.quote(str(settings))} && exec {shlex.join([sys.executable, '-m', *arguments])}"
    )
    return subprocess.run(["sh", "-c", command], env=os.environ | variables).returncode == 0


def judge_compiles(shaders):
    """Print the slowest shaders and the faults, and say whether there were none."""
    faults, times = [], []
    for record in sorted(shaders.glob("*.tests")):
        tests, result = record.read_text().splitlines(), record.with_suffix(".json")
        name = f"{record.with_suffix('')} of {tests[0]}"
        if not result.exists():
            faults.append(f"the compiler crashed on {name}")
            break
        seconds, error = json.loads(result.read_text())
        limits = [most for start, most in SECONDS.items() for t in tests if t.startswith(start)]
        times.append((seconds, name))
        if error:
            faults.append(f"{name} does not compile: {error}")
        elif limits and seconds > min(limits):
            faults.append(f"{name} took {seconds:.2f} s, and the limit is {min(limits)} s")
    print(f"{len(times)} shaders took {sum(seconds for seconds, _ in times):.0f} s. The slowest:")
    for seconds, name in sorted(times, reverse=True)[:5]:
        print(f"{seconds:8.2f} s  {name}")
    for fault in faults:
        print(f"FAILED {fault}")
    return bool(times) and not faults


def check(driver, folder, tests, work):
    settings = folder / f"{driver}.env"
    if not python_on(settings, "tests.drivers.probe", "limits", str(work), DEVICES[driver]):
        return False
    options = ["-q", "-p", "tests.drivers.plugin", f"--other-gpu={work}"]
    passed = python_on(folder / "zink.env", "pytest", *options, *tests)
    if driver == "zink":
        return passed
    python_on(settings, "tests.drivers.probe", "compile", str(work), MESA_SHADER_CACHE_DISABLE="1")
    return judge_compiles(work) and passed


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.drivers", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the drivers were installed")
    parser.add_argument("--drivers", nargs="+", choices=DEVICES, default=list(DEVICES))
    parser.add_argument("--tests", nargs="+", default=[*EXAMPLES_AND_EDITOR, "tests/nodes"])
    given = parser.parse_args()
    failed = []
    for driver in given.drivers:
        work = Path(mkdtemp(prefix=f"kernelwire-{driver}-"))
        print(f"\n== {driver}. Its shaders stay in {work} if it fails.", flush=True)
        if check(driver, given.folder.resolve(), given.tests, work):
            shutil.rmtree(work)
        else:
            failed.append(driver)
    return f"Failed on {', '.join(failed)}." if failed else None


if __name__ == "__main__":
    sys.exit(main())
