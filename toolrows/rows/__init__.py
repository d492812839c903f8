"""The rules that turn calls into rows and cards. Pure functions, shared by every writer."""
