"""What a command line does. `lines.read` is the way in, and nothing here runs anything or asks the disk."""
