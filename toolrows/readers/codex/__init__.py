"""Codex: rollout files and `codex exec --json`."""
