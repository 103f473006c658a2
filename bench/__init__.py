"""Benchmarks, and the scripts that fit Athena's small models."""
