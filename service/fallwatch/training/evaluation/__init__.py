"""Scoring a model by the alarms that it raises."""
