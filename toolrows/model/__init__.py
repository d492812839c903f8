"""Plain typed data: what readers produce, what the rules make of it, and what writers draw."""
