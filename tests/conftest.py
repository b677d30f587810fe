import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.platforms import WINDOWS, profile_in

# Tests must neither see nor change this user's tunings, settings or recovery files.
_scratch = tempfile.TemporaryDirectory()
os.environ["KERNELWIRE_TUNINGS"] = os.path.join(_scratch.name, "tunings.json")  # noqa: PTH118
os.environ.update(profile_in(_scratch.name))

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """On Windows pip cannot install the SPIR-V tools, so a test that fails for them is skipped."""
    report = yield
    if report.failed and WINDOWS and not shutil.which("glslangValidator"):
        said = report.longreprtext + report.capstderr
        if "SPIR-V needs Khronos'" in said:
            report.outcome = "skipped"
            report.longrepr = str(item.path), item.location[1], "needs the Vulkan SDK's tools"
    return report
