"""What the commands that work on stored memory do."""
