"""Text as people read it: escapes, paths, words and numbers."""
