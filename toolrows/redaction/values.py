"""Judges a value: is it the secret itself, or a stand-in, a label, a notation or code?"""

from functools import lru_cache
from string import ascii_uppercase

from toolrows.redaction import names
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern

_RUN = Pattern(r"[A-Za-z0-9]+")
_VOWEL = Pattern(r"[aeiouAEIOU]")
_RARE_LETTER = Pattern(r"[jkqvwxzJKQVWXZ]")
_HEX = Pattern(r"(?i)(?=.*\d)(?=.*[a-f])[0-9a-f]{8,}(?:-[0-9a-f]{4,})*")
_BASE64 = Pattern(r"[A-Za-z0-9+/]{16,}={0,2}")
# Not a public key, whose encoding starts in one of a few ways.
_ISSUED = Pattern(r"(?!MF[kw]|MII|AAAA)(?=.*[a-z])(?=.*[A-Z])(?:[\w-]+|[A-Za-z0-9+/]+=+)")
_IN_FOLDER = Pattern(r"[a-z]{3,}/[a-z]{3,}[./]")
_COLOUR = Pattern(r"#[0-9a-fA-F]{3,8}")
_SCRAMBLED = Pattern(
    r"\S[@#^~]|[\w)\]][%$]|[)\]}>]\w|\w![\w&*+]|\b\d+[A-Z][a-z]|[(\[<{][=;,|%/)][\w=]|[&*+/=-][,;)\]}%/]"
    r"|\A[^(]*\)|\A[^\[]*\]|\A[^{]*\}|;\S|\w[(\[<{]\w*\d\w*\Z"
)
_TELLING_WORDS = frozenset("key keys keyword token tokens password secret private public auth".split())
_DIGIT = Pattern(r"\d")
_SYMBOL = Pattern(r"[!#$%&*+=?@^~;|]")
_ODD_SYMBOL = Pattern(r"[^\w./-]")
_NEVER_GENERATED = Pattern(
    r"""[\s"'`\\]|://|a-z|0-9|\A(?:\$?\{.*\}|\$\(.*\)|%.*%|ENC[\[(].*|\$[A-Z\d_]+|[\^~]\d.*"""
    r"|[\w.$]+[(\[][\w.,$()\[\]]*[)\]][,;]?)\Z"  # a plain call or index
)
_TEMPLATE = Pattern(
    r"\$\{[\w{].*\}|\{\{.*\}\}|\$\([A-Za-z_-]+[ )]|#\{[a-z@].*\}|<%.*%>|%\([a-z_]+\)s|%s\b.*%s"
    r"|\{(?:[a-z][a-z_]+|[A-Z_]{3,}|[a-z]+(?:[A-Z][a-z]+)+|\d?)(?:[.\[(!:][^{}]*)?\}(?!\w*\d)"
)
_STAND_IN = Pattern(
    r"(?is)\$[{(][a-z_{]*|\{\{.*|\{\w+\}|<[^<>]*>|<[a-z_-]+|\[[a-z _-]*\]|\([a-z _-]*\)|%\w+%|%[sdvq]"
    r"|@\w+@|__\w+__|`.*`|.*(?:\.\.\.|…|\*\*\*|•••|xxxxx|redacted|placeholder).*|(?:[a-z]+[_-])*x{3,}|([x0])\1{5,}"
    r"|(?:.*[_ -])?(?:your|insert|enter|paste|replace)[_ -][a-z0-9_ -]*|your[a-z]*|[a-z_ -]*[_ -]here"
    r"|change[_-]?(?:me|this)"
)
_VARIABLE = Pattern(r"\\?\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[A-Za-z][a-z]+(?:[A-Z][a-z]*)+|\d)(?:(?:\.|->)\w+)*")
_KEYWORDS = frozenset(
    "true false yes no on off none null nil undefined unset empty blank enabled disabled enable disable required "
    "optional auto default always never inherit include omit same-origin read write read-only bearer basic oauth "
    "oauth2 digest string str text number int integer bool boolean any unknown object bytes varchar hidden masked "
    "sensitive encrypted hashed set missing invalid valid expired incorrect wrong denied failed passed ok error "
    "present absent found provided todo tbd n/a prompt ask latest next workspace:* ignore strict plaintext".split()
)
_NOTATION = Pattern(
    r"(?:[\^~<>=!]{1,2} ?)?v?\d+(?:\.[\dx*]+){1,3}(?:[-+][\w.+-]+|\.?[a-z]+[\w.]*)?"
    r"(?:(?:,| \|\|| -)? ?[\^~<>=!]*v?\d[\w.*-]*)*"
    r"|[\^~]\d+|\d+(?:\.\d+)? ?(?:ms|[smhdwk%]|min|px|r?em|[KMG]i?B?|seconds|minutes|hours|days)"  # versions, amounts
    r"|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\d+:\d+:?|[\w./-]+\.[a-z]{1,4}:\d+(?::\d+)?"  # dates, file positions
    r"|(?:urn|arn|npm|file|link|workspace|catalog|github|env|vault|secretsmanager|ssm|sha\d+):\S*|[a-z][\w+.-]*://.*"
    r"|projects/[\w/-]+|sha\d+-.*|ENC[\[(].*|!(?:vault|secret|Ref|Sub|GetAtt|env)\b.*"  # references
    r"|--[a-z][a-z-]*|-[A-Za-z]|\^.*\$|.*(?:\\[dsw][+*{]|\[[^\]]*(?:a-z|A-Z|0-9)).*"  # options, patterns
    r"|(?i:(?:scram-)?sha-?\d+|argon2\w*|aes-?\d{3}[\w-]*|[hre]s\d{3}|pbkdf2\w*|ed25519|\w+-md5)"  # algorithms
    r"|(?:required|nullable|sometimes)\|.*"  # validation rules
    r"|[\w./-]+\.(?:json|pem|key|txt|ya?ml|env|p12|pfx|jks|crt|gpg|[jt]s|py|sh)"
)
# In CSS. A lone `#word` is more likely a password, unless the word is one of a login form's.
_SELECTOR = Pattern(
    r"(?:(?:input|form|div|button|label)?[#.](?:[a-z]+(?:[_-]+[a-z]+)+\d?|login|(?:[a-z]+)?(?:[Pp]ass(?:word)?|[Tt]oken|[Ss]ecret)(?:[A-Z][a-z]+)*)"
    r"""|[a-z]*\[[a-z-]{2,}[*^$~]?=[\\"']*[\w -]+[\\"']*\])(?: [ >\w#.:-]+)?"""
)
_HYPHENATED = Pattern(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)+")
_DESCRIBES = Pattern(r"(?:[a-z]{3}(?:ed|ive|ble)|-(?:only|long|use|safe|specific|bits?|bytes?|digits?|char[a-z]*))\Z")
_PATH = Pattern(r"(?:\.{0,2}/|~/|\$\w+/|[A-Za-z]:\\)[\w.@ /\\:~-]*")
_PROSE_WORDS = frozenset(
    "the a an to of for is are was be if or and not in on with from that this your you must should will can cannot "
    "has have as by when it no please de la le du der das ist".split()
)
_JOINING_WORDS = frozenset("the a an of and in on with from".split())
_LABEL_WORDS = frozenset(
    "account admin again character characters confirm credential current database enter field file least letter "
    "letters login new old server type use used user username users value".split()
)
_TYPE = Pattern(
    r"(?:[A-Z][a-z]*)*(?:Array|Buffer|String|Str|Bytes|Type|Key|Like|Object|Data|Params|Options|Field|Id)"
    r"|[A-Za-z]*(?:[Ii]nt|[Ff]loat|[Uu]tf|[Bb]ase|[Bb]ytes|[Hh]ash|[Ss]ha)(?:8|16|32|64|128|256|512)[A-Za-z]*|[uif]\d+"
)
_SOURCES = frozenset("self this env environ config cfg conf settings args opts options var local data".split())
_IDENTIFIER = Pattern(r"[*&!@:]{0,2}[A-Za-z_$][\w$]*")
_EXPRESSION = Pattern(
    r"[*&!@:(\[{]{0,2}(?P<head>[A-Za-z_$][\w$]*)(?:(?:[?!]?\.|::|->)[A-Za-z_#$][\w$]*)*(?P<rest>[!?]?(?:[(\[<{].*)?)"
)


def looks_random(value: str) -> bool:
    """Whether much of the value is a run of characters that no one would choose as words."""
    value = value[:200]
    if _HEX.fullmatch(value):
        return True
    runs = _RUN.findall(value)
    if _BASE64.fullmatch(value) or sum(map(_is_jumble, runs)) > 1:
        return _is_jumble("".join(runs)) or any(len(run) >= 16 and _is_jumble(run) for run in runs)
    return any(len(run) >= 8 and _is_jumble(run) for run in runs)


def _is_jumble(run: str) -> bool:
    if len(run) < 4:
        return False
    pieces = names.WORD.findall(run)
    numbers = sum(map(str.isdigit, pieces))
    if numbers >= 3 or _HEX.fullmatch(run):
        return True
    if any(piece.lower() in _TELLING_WORDS for piece in pieces):  # an identifier, however full of acronyms
        return False
    if len(pieces) >= 4 and len(run) < 2.7 * len(pieces):
        return True
    if len(run) < 12:
        return False
    # Words have about two vowels in five letters, and few of the rare ones.
    vowels = len(_VOWEL.findall(run)) / len(run)
    has_rare_letters = len(_RARE_LETTER.findall(run)) / len(run) > 0.16
    is_choppy = len(run) < 3.4 * len(pieces)
    signs = [vowels < 0.3, has_rare_letters, is_choppy]
    return vowels < 0.15 or sum(signs) >= 2


def is_mixed(value: str) -> bool:
    """Letters with digits or symbols, as people are told to make passwords."""
    return any(map(str.isalpha, value)) and bool(_DIGIT.search(value) or _SYMBOL.search(value.rstrip("!?;*")))


def _is_run_on(value: str) -> bool:
    """Too many letters for a word, and no capitals or underscores as in an identifier."""
    return len(value) >= 16 and value.isalpha() and value.islower()


def is_scrambled(word: str) -> bool:
    """Whether it has symbols in places where no programming language would."""
    return '"' not in word and "'" not in word and bool(_SCRAMBLED.search(word))


def is_generated(word: str) -> bool:
    """As from a password generator. Its symbols may by chance look like code or a template, but its letters do not."""
    word = word[:200]
    if len(word) < 10 or not _ODD_SYMBOL.search(word) or _NEVER_GENERATED.search(word):
        return False
    runs = _RUN.findall(word)
    pieces = [piece for run in runs for piece in names.WORD.findall(run)]
    changes_within_runs = len(pieces) - len(runs)
    return changes_within_runs >= 2 and len(pieces) >= 4 and len("".join(runs)) < 2.7 * len(pieces)


def is_made_up(word: str) -> bool:
    """Unlike any word of a sentence."""
    return len(word) >= 7 and is_mixed(word) and (not word.islower() or "-" not in word) and "/" not in word


def is_hyphenated_password(word: str) -> bool:
    """Such as `plum7-river` or `blue-otter-lamp`, and unlike `case-sensitive`, `out-of-date` or `sha256-hashed`."""
    if not _HYPHENATED.fullmatch(word) or _DESCRIBES.search(word) or not is_setting(word, Strength.PASSWORD):
        return False
    parts = word.split("-")
    return not any(map(is_small_word, parts)) and (len(parts) > 2 or is_mixed(word))


def is_small_word(word: str) -> bool:
    return word.lower() in _PROSE_WORDS


def is_stand_in(value: str) -> bool:
    """A placeholder, a variable or a word such as `disabled`: what stands where a secret could."""
    value = value[:200]
    if value.lower().removesuffix("?") in _KEYWORDS or not any(map(str.isalnum, value)) or _VARIABLE.fullmatch(value):
        return True
    if value[0] + value[-1] == "<>" and value[1:-1].isalnum() and is_mixed(value):
        return False
    return bool(_STAND_IN.fullmatch(value) or _TEMPLATE.search(value))


def _is_notation(value: str) -> bool:
    if _PATH.fullmatch(value):
        lone = value.count("/") == 1 and value[0] == "/" and is_mixed(value)
        return not (lone or (_BASE64.fullmatch(value) and looks_random(value)))
    return bool(_NOTATION.fullmatch(value))


def is_prose(value: str) -> bool:
    words = value.lower().split()
    if len(words) < 2:
        return False
    if value.endswith((".", ":", "?", " ")) or value[0] == " " or not _PROSE_WORDS.isdisjoint(words):
        return True
    return any(word in _KEYWORDS or (word.isalpha() and names.strength(word) == Strength.PASSWORD) for word in words)


def _is_passphrase(value: str) -> bool:
    """A saying such as `open the pod bay doors`, with none of the words that a label or a description would have."""
    words = value.split(" ")
    if len(words) < 4 or not value.islower() or not all(map(str.isalpha, words)):
        return False
    rest = [word for word in words if word not in _JOINING_WORDS]
    return len(rest) >= 3 and not is_prose(" ".join(rest)) and _LABEL_WORDS.union(_TELLING_WORDS).isdisjoint(rest)


def is_setting(value: str, strength: Strength) -> bool:
    """For a place that holds data and never code, such as an environment variable, an option or a URL."""
    value = value[:200]
    if len(value) < 3 or not strength or not _is_odd_enough(value, strength):
        return False
    if strength < Strength.PASSWORD and value[0] == "#" and _COLOUR.fullmatch(value):
        return False
    return not is_stand_in(value) and not _is_notation(value)


def _is_odd_enough(value: str, strength: Strength) -> bool:
    if strength == Strength.KEY:
        is_one_word = " " not in value and not _IN_FOLDER.match(value)
        return len(value) >= 12 and is_one_word and ascii_uppercase not in value and looks_random(value)
    if strength == Strength.HINT:
        return len(value) >= 7 and " " not in value and (is_mixed(value) or looks_random(value) or _is_run_on(value))
    if value.isdigit():
        return len(value) >= (4 if strength == Strength.PASSWORD else 8)
    if strength == Strength.TOKEN and " " in value:
        return False
    return strength == Strength.PASSWORD or len(value) >= 6


@lru_cache(maxsize=1024)  # a session shows the same lines of code again and again
def is_literal(value: str, name: str, strength: Strength) -> bool:
    """For a string in code or in structured data, which may also be a label or the name of something."""
    value = value[:200]
    if len(value) < 4 or not is_setting(value, strength):
        return False
    if _SELECTOR.fullmatch(value):
        return False
    if name.lower() == "key":  # most are those of maps and caches: words, hashes and paths
        return len(value) >= 20 and bool(_ISSUED.fullmatch(value))
    if " " in value:
        if strength == Strength.PASSWORD and _is_passphrase(value):
            return True
        return not is_prose(value) and (
            is_mixed(value) or not value[0].isupper() or (value.istitle() and value.count(" ") > 2)
        )
    if looks_random(value):
        return True
    if _names_a_secret(value, name):
        return False
    if strength == Strength.TOKEN and not _DIGIT.search(value):
        return _is_run_on(value)
    return value.isascii() or is_mixed(value)  # a word in another script is a translation of the label


def _names_a_secret(value: str, name: str) -> bool:
    """As in `ENV_PASSWORD = "DB_PASSWORD"` and `ResetPassword = "reset-password"`."""
    words = names.words(value)
    if _SYMBOL.search(value) or any(word.isdigit() and len(word) > 1 for word in words):
        return False
    if set(words) <= set(names.words(name)):
        return True
    kebab_or_word = value.islower() and "." not in value and "_" not in value
    return not kebab_or_word and names.strength(value) > Strength.NONE and words[0] not in ("my", "super", "dev")


def is_bare_secret(value: str, name: str, strength: Strength) -> bool:
    """For an unquoted word in a place that may be code: not a variable, a type or an expression."""
    value = value[:200].removesuffix("?")  # an optional type
    if not is_literal(value, name, strength) or is_code(value):
        return False
    if looks_random(value) or value.isdigit() or _is_run_on(value):
        return True
    if _IDENTIFIER.fullmatch(value):
        numbered = value[:-1].lower() in names.words(name)  # password1, password2
        return strength >= Strength.SECRET and bool(_DIGIT.search(value)) and not numbered
    return (is_mixed(value) or is_scrambled(value)) and not value.startswith("1*")  # a grammar's "one or more"


def is_reference(value: str) -> bool:
    """Code that fetches a secret, in a place where a password such as `blue.falcon` is likelier than code."""
    if not is_code(value) or is_mixed(value):
        return False
    return value.endswith((")", "]")) or not _SOURCES.isdisjoint(names.words(value)) or names.strength(value) > 0


def is_code(value: str) -> bool:
    """A type, a call, an index or a chain of attributes."""
    if _TYPE.fullmatch(value) or (value.startswith("[]") and not is_scrambled(value)):
        return True
    found = _EXPRESSION.fullmatch(value)
    if not found or (found["head"] == value.lstrip("*&!@:").rstrip("!?")):
        return False
    chain = value[: found.start("rest")]
    if found["rest"].lstrip("!?"):
        return not looks_random(chain) and not is_scrambled(value)
    return not looks_random(chain) and not (value[0].isupper() and chain[-2:].isdigit())
