"""What Codex and its apps write into prompts and replies, beside the words of the user and the model."""

import re

from toolrows.text.patterns import lazy

_REQUEST = lazy(r"^#{1,2} My request(?: for (?:Codex|ChatGPT))?:[ \t]*\r?$", re.MULTILINE)
_PLAN = lazy(r"^[ \t]*<proposed_plan>[ \t]*$", re.MULTILINE)
_CITATION = "<oai-mem-citation>"
_SOURCE_MARK = lazy("\ue200[^\ue200\ue201\n]{0,500}\ue201")
_DIRECTIVE = r'::{1,2}([a-z][\w-]{0,60})\{((?:[^"}\n]|"(?:[^"\\]|\\.)*+")*+)\}'
_FENCE_OR_DIRECTIVES = lazy(rf"^ {{0,3}}(```|~~~)|^[ \t]*(?:{_DIRECTIVE}[ \t]*)++$", re.MULTILINE)
_ATTRIBUTE = lazy(r'\b([\w-]{1,40})=(?:"((?:[^"\\]|\\.)*+)"|(\S+))')


def split_prompt(text: str) -> tuple[str, str]:
    """The user's request, and the context that an editor or the app put before it under headings of its own."""
    if "# My request" not in text or not text.lstrip().startswith(("#", "<")):
        return text, ""
    # A selection in the context can hold the heading too, so the last one counts.
    headings = list(_REQUEST.finditer(text))
    if not headings:
        return text, ""
    heading = headings[-1]
    return text[heading.end() :].strip(), text[: heading.start()].strip()


def split_reply(text: str) -> tuple[str, str]:
    """A reply as it reads to the user, and the plan that it proposes."""
    plan = ""
    if "<proposed_plan>" in text and (opening := _PLAN.search(text)):
        plan, _, after = text[opening.end() :].partition("</proposed_plan>")
        text = text[: opening.start()] + after
    start = text.rfind(_CITATION)
    if start >= 0 and text[start + len(_CITATION) :].lstrip().startswith(("<citation_entries>", "<rollout_ids>")):
        text = text[:start] + text[start:].partition("</oai-mem-citation>")[2]
    if "\ue200" in text:
        text = _SOURCE_MARK.sub("", text)
    return _with_directives_read(text).strip("\n"), plan.strip()


def _with_directives_read(text: str) -> str:
    if "::" not in text:
        return text
    fence = ""

    def read(found: re.Match[str]) -> str:
        nonlocal fence
        if found[1] and fence in ("", found[1]):
            fence = "" if fence else found[1]
        if found[1] or fence:
            return found[0]
        return "\n\n".join(_in_words(name, written) for name, written in re.findall(_DIRECTIVE, found[0])) + "\n"

    return _FENCE_OR_DIRECTIVES.sub(read, text)


def _in_words(name: str, written: str) -> str:
    """The app draws a directive as a card or a badge."""
    values = {key: re.sub(r'\\(["\\])', r"\1", quoted) or bare for key, quoted, bare in _ATTRIBUTE.findall(written)}
    values.pop("cwd", None)
    label = name.replace("-", " ").capitalize()
    if not values.get("title"):
        return f"*{label}*" + (": " + " · ".join(values.values()) if values else "")
    lines = "-".join(dict.fromkeys(values[key] for key in ("start", "end") if key in values))
    place = ":".join(filter(None, (values.get("file"), lines)))
    heading = f"**{values['title']}**" + (f" (`{place}`)" if place else "")
    return "\n\n".join(filter(None, (heading, values.get("body") or values.get("summary"))))
