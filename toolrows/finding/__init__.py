"""Finds sessions where the harnesses keep them, and text inside sessions."""
