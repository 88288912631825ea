"""Compiled searches for candidate clusters."""
