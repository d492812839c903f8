"""JSON data that cannot be trusted: decoding it, and reading content blocks and result records out of it."""
