"""Rules over a whole session."""
