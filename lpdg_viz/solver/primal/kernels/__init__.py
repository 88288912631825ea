"""Compiled loops that find labellings and improve them. `dual/kernels/layout.py` has the notation."""
