"""The rules. Each knows one context in which secrets stand, and where a value ends in it."""
