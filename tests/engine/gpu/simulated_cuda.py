"""CUDA's driver for a machine without one: the card's memory is the host's.

It holds the caller to the driver's rules on contexts and mapping.
"""

import ctypes

import numpy as np

from kernelwire.exchange import dlpack
from kernelwire.gpu import raw

INVALID_CONTEXT, ALREADY_MAPPED = 201, 208


class Driver:
    def __init__(self, device):
        self.gl, self.depth, self.failing = device.gl, 0, None
        self.blocks, self.mapped, self.downloads = {}, {}, 0

    def __getattr__(self, function):
        def call(*arguments):
            assert not any(isinstance(argument, int) for argument in arguments)
            needs_context = not function.startswith(("cuDevice", "cuCtxPush", "cuGetError"))
            if function == self.failing or (needs_context and not self.depth):
                return INVALID_CONTEXT
            plain = [it._obj if hasattr(it, "_obj") else it.value for it in arguments]
            return getattr(type(self), f"_{function}")(self, *plain) or 0

        return call

    def _cuGetErrorString(self, status, text):
        text.value = b"invalid device context"

    def _cuDeviceGetCount(self, count):
        count.value = 1

    def _cuDeviceGet(self, handle, ordinal):
        handle.value = ordinal

    def _cuDevicePrimaryCtxRetain(self, context, handle):
        context.value = 1 + handle

    def _cuCtxPushCurrent_v2(self, context):
        self.depth += 1

    def _cuCtxPopCurrent_v2(self, context):
        self.depth -= 1

    def _cuCtxSynchronize(self, *_):
        pass

    _cuStreamSynchronize = _cuGraphicsUnregisterResource = _cuCtxSynchronize

    def _cuMemAlloc_v2(self, address, nbytes):
        block = np.empty(nbytes, np.uint8)
        address.value = block.ctypes.data
        self.blocks[address.value] = block

    def _cuMemFree_v2(self, address):
        del self.blocks[address]

    def _cuMemcpyDtoDAsync_v2(self, target, source, nbytes, stream):
        ctypes.memmove(target, source, nbytes)

    def _cuMemcpyDtoH_v2(self, target, source, nbytes):
        self.downloads += 1
        ctypes.memmove(target, source, nbytes)

    def _cuGraphicsGLRegisterBuffer(self, resource, name, flags):
        resource.value = name

    def _cuGraphicsMapResources(self, count, resource, stream):
        if resource.value in self.mapped:
            return ALREADY_MAPPED
        self.gl.BindBuffer(raw.COPY_READ_BUFFER, resource.value)
        address = self.gl.load("MapBuffer", ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint)
        self.mapped[resource.value] = address(raw.COPY_READ_BUFFER, 0x88BA)  # GL_READ_WRITE
        return 0

    def _cuGraphicsResourceGetMappedPointer_v2(self, address, size, resource):
        address.value = self.mapped[resource]

    def _cuGraphicsUnmapResources(self, count, resource, stream):
        del self.mapped[resource.value]
        self.gl.BindBuffer(raw.COPY_READ_BUFFER, resource.value)
        self.gl.load("UnmapBuffer", ctypes.c_bool, ctypes.c_uint)(raw.COPY_READ_BUFFER)


class CardArray:
    """A NumPy array that says it is on a card, and garbles negative strides as CuPy does."""

    def __init__(self, array):
        self.array = array

    def __getitem__(self, index):
        return CardArray(self.array[index])

    def __dlpack_device__(self):
        return dlpack.CUDA, 0

    def __dlpack__(self, stream):
        capsule = self.array.__dlpack__()
        tensor = dlpack.tensor_in(capsule)
        tensor.device_type = dlpack.CUDA
        for axis, step in enumerate(self.array.strides if tensor.strides else ()):
            tensor.strides[axis] = step % 2**64 // self.array.itemsize
        return capsule


def from_dlpack(buffer):
    """The NumPy array over a capsule's memory, which it owns as a consumer does."""

    class Moved:
        def __dlpack__(self, **_):
            capsule = buffer.__dlpack__(stream=1, max_version=(1, 0))
            assert dlpack.tensor_in(capsule).device_type == dlpack.CUDA
            dlpack.tensor_in(capsule).device_type = dlpack.CPU
            return capsule

    return np.from_dlpack(Moved())
