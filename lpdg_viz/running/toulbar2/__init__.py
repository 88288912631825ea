"""Handing what the pursuit leaves open to toulbar2's branch and bound. docs/method.md says what that proves."""
