"""Dual message passing with cluster pursuit. It knows nothing of images or of the app."""
