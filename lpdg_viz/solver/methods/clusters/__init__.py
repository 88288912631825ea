"""Cluster pursuit, the method of the paper. `lpdg_viz/reference.py` is the same algorithm without the fast paths."""
