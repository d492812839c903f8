"""Values that `echo` and `printf` write: into a secret's file, or after a secret's name in a format."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ECHO, SHELL_ARGUMENT, Name, NameRule, Rule, group, line_before, word_at
from toolrows.redaction.spans import Span

_INTO = r"""(?:> ?|tee (?:-a )?)["']?"""
_TARGET = Pattern(rf"{_INTO}(?P<path>[\w./~${{}}-]+)")
_BEFORE_TARGET = Pattern(rf"{ECHO}(?={SHELL_ARGUMENT}(?: ?\| ?base64(?: -\w+)*)? ?(?:>|\| ?(?:sudo )?)?\Z)")
_ONE_LINE_DOCUMENT = Pattern(r"""[^\n<]*<<-? ?["']?(\w+)[^\n]*\n(?P<value>\S+)\n\s*\1\b""")
_PRINTF = Pattern(r"""printf (?=["'])(?!.*printf )""")
_CONVERSION = Pattern(r"%[-\d.]*[a-z]")
_NEXT_ARGUMENT = Pattern(rf"(?:\s|\\\n)+({SHELL_ARGUMENT})")
_SETTING = Pattern(r"(?:export )?[A-Za-z_][\w.-]*(?:=[^=]|: )")


def _into_file(text: str, position: int) -> Iterator[Span]:
    target = _TARGET.match(text, position)
    if not target:
        return
    before = line_before(text, position)
    if echo := _BEFORE_TARGET.search(before):
        value = word_at(text, position - len(before) + echo.end())
    elif document := _ONE_LINE_DOCUMENT.match(text, position - len(before)):
        value = group(document)
    else:
        return
    if not value or _SETTING.match(value.text):  # the other rules judge a line with a name
        return
    value = value._replace(text=value.text.removesuffix("\\n"))
    if values.is_literal(value.text, target["path"], names.of_file(target["path"])):
        yield value.span


def _in_format(text: str, name: Name) -> Iterator[Span]:
    """`printf 'USER=%s\\nPASSWORD=%s\\n' ann value`."""
    before = line_before(text, name.start)
    printf = _PRINTF.search(before)
    template = printf and word_at(text, name.start - len(before) + printf.end())
    if not template or template.span.end < name.end:
        return
    argument = None
    position = template.span.end + 1
    for _ in range(len(_CONVERSION.findall(text[template.start : name.start])) + 1):
        argument = _NEXT_ARGUMENT.match(text, position)
        if not argument:
            return
        position = argument.end()
    value = argument and word_at(text, argument.start(1))
    if value and values.is_setting(value.text, name.strength):
        yield value.span


RULES = (
    Rule(rf"{_INTO}[\w./~${{}}-]*{names.CUE}(?:\W|$)", _into_file),
    NameRule(r"""[\\"]* ?[:=] ?[\\"]*%s""", _in_format),
)
