"""Compiled updates of the region graph, which `dual/layout.py` describes."""
