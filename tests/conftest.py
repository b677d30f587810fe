import os
import tempfile

from hypothesis import HealthCheck, settings

from tests.platforms import profile_in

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
