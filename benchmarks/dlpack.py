"""64 MiB to and from PyTorch and CuPy on an NVIDIA card: `python -m benchmarks.dlpack`.

Each call is waited for, so a time is that of one whole transfer.
"""

from collections.abc import Callable
from functools import partial

import cupy
import torch

import kernelwire as kw

from .timing import timed

COUNT = 2**24


def _waited(work: Callable[[], object]) -> None:
    work()
    kw.synchronize()


def main() -> None:
    tensor, array = torch.rand(COUNT, device="cuda"), cupy.random.rand(COUNT, dtype="float32")
    octets, doubles = (tensor * 255).byte().repeat(4), cupy.random.rand(COUNT // 2)
    buffer = kw.upload(tensor)
    works = {
        "from PyTorch": lambda: kw.upload(tensor),
        "from CuPy": lambda: kw.upload(array),
        "from PyTorch, transposed": lambda: kw.upload(tensor.view(4096, -1).T),
        "from PyTorch, uint8": lambda: kw.upload(octets),
        "from CuPy, float64": lambda: kw.upload(doubles),
        "to PyTorch": lambda: torch.from_dlpack(buffer),
        "to CuPy": lambda: cupy.from_dlpack(buffer),
        "from PyTorch, through the host": lambda: kw.upload(tensor.cpu().numpy()),
        "to PyTorch, through the host": lambda: torch.from_numpy(buffer.numpy()).cuda(),
    }
    for name, work in works.items():
        milliseconds = timed(partial(_waited, work), torch.cuda.synchronize)
        print(f"{name:32}{milliseconds:8.3f} ms")


if __name__ == "__main__":
    main()
