"""OpenCode: exports, stores, REST snapshots, `opencode run --format json` and server events."""
