"""Claude Code: session files, their companions, and `claude -p --output-format stream-json`."""
