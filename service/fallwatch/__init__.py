"""Fall detection for the cameras of care facilities."""
