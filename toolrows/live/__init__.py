"""Following a session as it grows, and serving sessions to a browser."""
