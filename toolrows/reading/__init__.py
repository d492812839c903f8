"""What every format shares: bytes, framing, the transcript that readers write to, and the delta collector."""
