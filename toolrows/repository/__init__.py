"""Joins git to the transcripts: git says what changed, and the sessions say which call wrote each line.

`git.py` is the only code that runs git. `sessions.py` and `writings.py` collect the lines that calls wrote, and
`matching.py` finds them in a file by content and time, so no hash has to survive. `comparison.py` and `blame.py` put
the two together.
"""
