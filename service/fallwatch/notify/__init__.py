"""From the event log to whoever listens: the live feed, the outbox's sender, and one module per channel."""
