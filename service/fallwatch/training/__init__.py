"""Manifests, training, evaluation and reports."""
