"""The OpenAI Agents SDK: a run's events, items and result. Its stored form is the Responses API's own."""

import re

from toolrows.harnesses.harness import Harness, Sdk
from toolrows.tools.table import ToolTable


def _sdk() -> Sdk:
    from toolrows.harnesses.openai_agents.sdk import SDK

    return SDK


def _tools() -> ToolTable:
    """The SDK has no flag for a failure. It answers the model in these words."""
    raised = r"An error occurred while (?:running the tool|parsing tool arguments)\b"
    unanswered = r"Tool '[^'\n]{1,200}' (?:timed out after \S+ seconds|not found)\.\Z"
    return ToolTable(
        rules={},
        endings=(
            ("error", re.compile(f"{raised}|{unanswered}")),
            ("declined", re.compile(r"Tool execution was not approved\.\Z")),
        ),
    )


HARNESS = Harness(
    name="openai-agents", label="OpenAI Agents SDK", tools=_tools, borrows_tools=True, packages=("agents",), sdk=_sdk
)
