"""Follows each file through a session, from the transcript alone.

A `Ledger` hands the calls' file events to one `Tracker` for each file, which plays them on a `FileState`.
The result is a `History`. `replay` plays a file's history, and `net/` makes the net change of it.
"""
