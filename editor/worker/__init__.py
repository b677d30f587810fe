"""The editor's code that runs in the worker process, which has the GPU.

Buffers stay there. Kernels reduce each to what is shown, such as a thumbnail, a tile of a picture
or a histogram, and only that is read back and sent to the window.
"""
