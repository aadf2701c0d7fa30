"""From clips and drawn scenes to labelled feature rows."""
