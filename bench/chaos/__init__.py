"""`make chaos`: writes and subscriptions under seeded faults, and a check of what is left."""
