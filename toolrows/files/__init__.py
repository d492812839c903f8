"""Follows each file through a session, from the transcript alone.

A `Ledger` hands the calls' file events to one `Tracker` for each file, and the result is a `History`. `replay` plays a
file's history, and `net/` makes the net change of it.
"""
