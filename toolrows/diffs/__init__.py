"""Makes and reads diffs."""
