"""The static gallery of stories."""
