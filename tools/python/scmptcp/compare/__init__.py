"""Plays scenarios under several policies and seeds, and reports how they compare."""
