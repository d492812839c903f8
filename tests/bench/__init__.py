"""`make bench`: toolrows and its peers, side by side."""
