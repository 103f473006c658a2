"""Long-term memory: what events claim, and which of it holds."""
