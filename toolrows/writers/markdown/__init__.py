"""GitHub-flavoured Markdown: a whole conversation, or a report on one."""
