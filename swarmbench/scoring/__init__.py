"""From an answer to its mark. Pure."""
