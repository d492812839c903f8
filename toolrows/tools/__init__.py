"""What the harnesses' tool tables are made of."""
