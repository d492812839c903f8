"""The interactive terminal view. Only this package and `toolrows.widgets` import Textual.

A `Document` is a tree of entries that can each be drawn alone, a `Viewport` draws those that are on screen, and a
`Pane` is the widget around the two. Reading, searching and reviewing happen in threads, on frozen snapshots.
"""
