"""The half that watches: cameras in, events out. It calls the API, and nothing calls it."""
