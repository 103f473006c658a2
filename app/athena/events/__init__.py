"""Events: writing them, and reading them back."""
