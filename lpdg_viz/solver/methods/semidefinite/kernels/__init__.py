"""Compiled loops over the vectors of the semidefinite relaxation."""
