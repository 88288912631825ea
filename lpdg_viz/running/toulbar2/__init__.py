"""Closing the gap that our solver leaves with toulbar2's branch and bound. docs/method.md says what that proves."""
