"""What an agent needs for its next turn."""
