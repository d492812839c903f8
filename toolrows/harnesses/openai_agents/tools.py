"""The SDK has no tools of its own, and no flag for a failure. It answers the model in these words."""

from toolrows.tools.table import ToolTable, endings

TABLE = ToolTable(
    rules={},
    endings=endings(
        error=r"An error occurred while (?:running the tool|parsing tool arguments)\b"
        r"|Tool '[^'\n]{1,200}' (?:timed out after \S+ seconds|not found)\.\Z",
        declined=r"Tool execution was not approved\.\Z",
    ),
)
