"""Reads claims out of English text with a dependency parser."""
