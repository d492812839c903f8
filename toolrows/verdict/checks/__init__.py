"""Tests, linters, type checkers and builds: which commands are checks, and how each run ended."""
