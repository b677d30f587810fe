"""Arrays of other libraries: the DLPack protocol, and the few calls of CUDA's driver it needs."""
