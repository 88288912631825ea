"""Compiled loops that find labellings and improve them. `dual/layout.py` has the notation."""
