"""One graph over many files or many settings.

`jobs` works out what to run and refuses clashes, `journal` knows what is done already, and
`pipeline` runs jobs on one session. `local` and `cluster` are the two places for a pipeline.
`collecting` joins what all jobs gave into one table.
"""

from .batch import Batch
from .jobs import Job, JobResult

__all__ = ["Batch", "Job", "JobResult"]
