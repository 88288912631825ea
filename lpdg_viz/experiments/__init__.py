"""Races, sweeps of a parameter, and the paper's experiments. They may use `solver` and `problems`."""
