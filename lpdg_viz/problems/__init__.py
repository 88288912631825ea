"""Models built from images, and the built-in examples."""
