"""From a transcript that is being read to its frozen session: each call is interpreted, made a row, and masked."""
