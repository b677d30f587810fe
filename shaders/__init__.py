"""The GLSL of Kernelwire: kernel templates, and in lib/ what kernels include."""
