"""`fallwatch serve` as a process: the API, its background work and its own workers, started and stopped in order."""
