"""HTML, terminal, Markdown and JSON. Writers escape, style and lay out; they decide nothing."""
