"""The history of a run, which lets it be rewound, replayed and changed from any step. Begin with `run.py`."""
