"""Files, network cameras and the demo room, as timestamped frames."""
