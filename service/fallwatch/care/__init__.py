"""The care workflow: each function applies the alarm rules to the store, inside its caller's transaction."""
