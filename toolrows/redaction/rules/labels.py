"""Labels in other languages than English, and those that end in a full-width colon."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ODD_WORD, Name, NameRule, Rule, line_before
from toolrows.redaction.spans import Span

_PASSWORD = (
    "密码|密碼|口令|パスワード|暗証番号|비밀번호|비번|패스워드|암호|"
    "пароль|κωδικός|סיסמה|كلمة المرور|كلمة السر|पासवर्ड|รหัสผ่าน|"
    "contraseña|hasło|jelszó|lösenord|şifre|mật khẩu"
)
_PASSWORD_IN_ASCII = (
    "contrasena|senha|mot de passe|kennwort|passwort|wachtwoord|haslo|heslo|passord|adgangskode|salasana|parola|"
    "kata sandi"
)
_KEY = "密钥|秘钥|密鑰|金鑰|令牌|トークン|シークレット|キー|토큰|시크릿|키|токен|ключ|секрет|clé|schlüssel"
_KEY_IN_ASCII = "clave|chave"

_SPACE = r"""[ \u3000*"'`「“]*"""  # with the marks of Markdown, and quotes
_FULL_WIDTH = r"[\uff1a\uff1d]"  # a colon or an equals sign
_IS_IN_ASCII = " (?:es|est|ist) "
_IS = f"(?:[是为為は는]|{_IS_IN_ASCII})"
# In lower case, up to its value. A few words may say whose it is, as in "пароль от базы:".
_LABEL = Pattern(
    rf"(?:(?P<password>{_PASSWORD}|{_PASSWORD_IN_ASCII})|{_KEY}|{_KEY_IN_ASCII})"
    rf"(?:(?: [^\s:=.,]+){{1,3}}:|{_SPACE}(?:{_IS}?(?:[:=]|{_FULL_WIDTH})|{_IS})){_SPACE}\Z"
)
_LABEL_CHARS = 60
_UP_TO_VALUE = Pattern(rf"""[^\n:=]{{0,40}}?(?:[:=]|{_FULL_WIDTH}|{_IS})+{_SPACE}(?=[!-~])""")
_AFTER_NAME = Pattern(rf"{_SPACE}(?:{_FULL_WIDTH}|{_IS})+{_SPACE}")
_LONE_WORD = Pattern(r"[a-z]{6,}(?:\r?\n|\Z)")
_NAMES_ONE = Pattern(f"pass|{_PASSWORD_IN_ASCII}")  # as a variable or a translation does
_VALUE = Pattern(r"""[^\x00-\x20"'`\\\x7f-\U0010ffff]*[\w!#$%&+=?@^~]""")


def _value(text: str, start: int, name: str, strength: Strength) -> Iterator[Span]:
    value = _VALUE.match(text, start)
    if not value or text.startswith("(", value.end()):
        return
    is_lone_word = strength == Strength.PASSWORD and _LONE_WORD.match(text, start) and not _NAMES_ONE.search(value[0])
    judge = values.is_literal if is_lone_word else values.is_bare_secret
    if judge(value[0], name, strength):
        yield Span(*value.span())


def _after_label(text: str, position: int) -> Iterator[Span]:
    gap = _UP_TO_VALUE.match(text, position)
    if gap and (label := _LABEL.search(line_before(text, gap.end())[-_LABEL_CHARS:].lower())):
        yield from _value(text, gap.end(), "", Strength.PASSWORD if label["password"] else Strength.KEY)


def _after_name(text: str, name: Name) -> Iterator[Span]:
    if gap := _AFTER_NAME.match(text, name.end):
        yield from _value(text, gap.end(), name.text, name.strength)


# A cue sees `?` for each character that is not ASCII. A single one after a digit is the arrow of a numbered listing.
_GAP = r"""[ *"'`:=?]*"""
_WORTH_A_LOOK = r"[\w+/.;-]*(?:\d|[!#$%&@^]\w|[a-z][A-Z][a-z]?[A-Z]|[a-z]{6}(?:[\r\n]|$))"
_WHOSE = r"(?: [\w?]+){0,3}"
_SIGN = rf"""(?:[ *"']*[:=]|{_IS_IN_ASCII})"""
RULES = (
    Rule(rf"(?:\?\?|\?[a-z]{{0,7}}{_WHOSE}{_SIGN}){_GAP}{_WORTH_A_LOOK}", _after_label),
    Rule(rf"(?i:{_PASSWORD_IN_ASCII}|{_KEY_IN_ASCII}){_WHOSE}{_SIGN}{_GAP}{ODD_WORD}", _after_label),
    NameRule(rf"""[ *"'`]*\?{_GAP}{_WORTH_A_LOOK}""", _after_name),
)
