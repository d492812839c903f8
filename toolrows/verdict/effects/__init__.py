"""What a session did beyond editing its files: commits, pushes, deletions, installs and the like."""
