"""How a JSON export names its format."""

FORMAT = "toolrows.session"
VERSION = 2
