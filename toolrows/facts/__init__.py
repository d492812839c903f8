"""Interprets each call once. Rows, the net change and the verdict all read its `Facts`, so they cannot disagree.

Nothing here is masked. Only `interpret` knows that there are harnesses.
"""
