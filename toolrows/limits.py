"""Every limit and budget. docs/safety.md has the same table, and a test keeps the two in step."""

MB = 1_000_000

# Input past one of these is skipped or refused, with a message.
RECORD_BYTES = 128 * MB
DECOMPRESSED_BYTES = 2_000 * MB
NESTING_LEVELS = 100
SUB_AGENT_LEVELS = 16
UNRECOGNISED_RECORDS = 1_000

# Work past one of these degrades to something plainer. No text is dropped.
ARGUMENT_DIFF_CELLS = 250_000
FILE_DIFF_CELLS = 400_000_000
EMPHASIS_LINE_CHARS = 500
EMPHASIS_LINES = 2_000
HIGHLIGHT_LINE_CHARS = 1_000
HIGHLIGHT_BLOCK_CHARS = 50_000
HIGHLIGHT_PAGE_CHARS = 200_000
MARKDOWN_CHARS = 100_000
TITLE_CHARS = 400
SHELL_CHARS = 200_000
SHELL_LEVELS = 32

# How much shows before Expand.
PREVIEW_LINES = 80
PREVIEW_CHARS = 12_000
PREVIEW_DIFF_LINES = 400
TERMINAL_PREVIEW_LINES = 20
