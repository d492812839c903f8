"""Follows each file through a session, from the transcript alone.

Calls become file events (`events`), a `Ledger` hands those to one `Tracker` per file, and the result is a `History`.
All of it works on unmasked text, and only the finished history is masked.
"""
