"""The terminal: lines of rich segments, laid out for a width that is known only when they are drawn."""
