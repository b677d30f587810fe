import os
import tempfile

from hypothesis import HealthCheck, settings

# Tests must neither see nor change the settings that this user has tuned.
_scratch = tempfile.TemporaryDirectory()
os.environ["KERNELWIRE_TUNINGS"] = os.path.join(_scratch.name, "tunings.json")  # noqa: PTH118

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
