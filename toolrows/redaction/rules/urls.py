"""Credentials in a URL: before its host, or as the path of a webhook. Those in a query are assignments."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import Rule, group, line_before
from toolrows.redaction.spans import Span

# A password may hold any character, unescaped. The host is what follows the last `@`.
_LOGIN = Pattern(r"""://(?P<user>[^\s/:"'`\\<>]*)(?::(?P<value>[^\s"'`\\]+))?@(?=[\w\[$<{/])""")
_PORT_AND_PATH = Pattern(r"(?:\d{1,5}|\$\{?\w+\}?)[/?#,)\]][\w./?=&#,:%+@()\[\]~-]*")
_PAST_HOST = Pattern(r"@[\w.-]+(?::\d+)?[/?,]")
_GO_DSN = Pattern(r"""[\w.-]:(?P<value>[^\s"'`:]+)\Z""")
_ORACLE = Pattern(r"jdbc:oracle:\w+:\w+/(?P<value>[^\s@]+)@")
_WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|webhook\.office\.com/webhookb2/|hooks\.zapier\.com/hooks/catch/"
)
_SIGNED = r"[?&](?:[\w-]*[Ss]ignature|code|ticket|(?i:app_?id|app_?code|access_?code)|k|ak|api)="
_SIGNED_HERE = Pattern(rf"{_SIGNED}(?P<value>[\w%+/=.~-]{{16,}})")
_WEBHOOK = Pattern(rf"(?:{_WEBHOOKS})(?P<value>[\w/@-]{{12,}})")


def _login(text: str, position: int) -> Iterator[Span]:
    found = _LOGIN.match(text, position)
    if not found:
        return
    user = found["user"]
    password = found["value"] or ""
    if host := _PAST_HOST.search(password):  # the `@` that was taken is in the path or the query
        password = password[: host.start()]
    if _PORT_AND_PATH.fullmatch(password):
        return
    stand_in = password.lower() in ("", "password", "pass", "passwd", "x-oauth-basic") or values.is_stand_in(password)
    if not stand_in:
        yield Span(found.start("value"), found.start("value") + len(password))
    elif len(user) >= 16 and values.is_setting(user, Strength.KEY):
        yield group(found, "user").span


def _go_dsn(text: str, position: int) -> Iterator[Span]:
    """`user:password@tcp(host)/database` has no scheme."""
    found = _GO_DSN.search(line_before(text, position))
    if found and values.is_literal(found["value"], "password pass", Strength.PASSWORD) and "%s" not in found["value"]:
        yield Span(position - len(found["value"]), position)


def _whole_value(text: str, position: int) -> Iterator[Span]:
    found = _WEBHOOK.match(text, position) or _ORACLE.match(text, position)
    if found and not values.is_stand_in(found["value"]):
        yield group(found).span


def _signed(text: str, position: int) -> Iterator[Span]:
    """Names that are secret only in a query."""
    found = _SIGNED_HERE.match(text, position)
    if found and values.is_setting(found["value"], Strength.KEY):
        yield group(found).span


RULES = (
    Rule(_SIGNED, _signed),
    Rule(r"""://[^\s/:"'`\\<>]*(?::[^\s"'`\\]+)?@""", _login),
    Rule(r"@(?:tcp|unix)\(", _go_dsn),
    Rule(rf"{_WEBHOOKS}|jdbc:oracle:", _whole_value, starts_word=True),
)
