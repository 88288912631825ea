"""Compiled loops over the region graph of `layout`. All are serial and release the GIL."""
