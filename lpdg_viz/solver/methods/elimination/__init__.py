"""The loose core, solved exactly by variable elimination (after CombiLP: Savchynskyy and others, 2013)."""
