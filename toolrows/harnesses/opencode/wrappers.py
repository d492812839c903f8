"""The tags and headings that OpenCode puts around a result for the model."""

import re

from toolrows.tools.table import between

_READ_HEADING = re.compile(r"Read file .{1,4096}, lines \d+-\d+\n")


def unwrapped(text: str) -> str:
    for lead, opening, closing in (
        ("<path>", "<content>", "</content>"),
        ("<path>", "<entries>", "</entries>"),
        ("<file>", "<file>", "</file>"),
        ("<task ", "<task_result>", "</task_result>"),
        ("<task ", "<task_error>", "</task_error>"),
        ("task_id: ", "<task_result>", "</task_result>"),
        ("<subagent ", ">", "</subagent>"),
        ("<skill_content ", ">", "</skill_content>"),
    ):
        if text.startswith(lead) and (inner := between(text, opening, closing)) is not None:
            return inner.strip("\n")
    heading = _READ_HEADING.match(text)
    return text[heading.end() :] if heading else text
