"""One reader per format. Each takes records one at a time, so a stored file and a live stream share one code path."""
