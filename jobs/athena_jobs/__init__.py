"""Dramatiq actors and the schedule."""
