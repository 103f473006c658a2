"""What is counted and traced. Nothing here may carry memory text or say whose it is."""
