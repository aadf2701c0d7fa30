"""Frames in, detections out, with no I/O and no clock of its own."""
