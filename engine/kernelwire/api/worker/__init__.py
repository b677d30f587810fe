"""The worker: a process that owns the GPU, so that a crash, a reset or an endless kernel costs only
it. The editor, the commands, batches and Dask's tasks all use this one kind.

`client` makes calls and `server` answers them, one at a time, over a `channel`: a pipe, with shared
memory for large arrays and for the name of the running node. `process` starts the worker and ties
its life to ours. It is a plain subprocess, since multiprocessing gives the daemons of a Dask
cluster no children, and would run a user's script again in its child.

The package stays light, since the command line imports it and nothing else of the engine.
"""

from .client import Interrupted, Worker, WorkerDied, call_shared, shared_worker, start_early

__all__ = ["Interrupted", "Worker", "WorkerDied", "call_shared", "shared_worker", "start_early"]
