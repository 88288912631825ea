"""Tools for writing and compiling kernels, the inner loops that numba turns into machine code."""
