"""Running a solver against a clock, alone or with toulbar2 beside it. Begin with `loop.py`."""
