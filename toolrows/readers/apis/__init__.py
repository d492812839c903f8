"""The model APIs, streamed or as stored histories."""
