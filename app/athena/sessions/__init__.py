"""Users, their sessions, and who may reach them."""
