"""Programs that take a password through a short option, by position or on standard input."""

from collections.abc import Callable, Iterator
from functools import partial

from toolrows.redaction import names, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import COMMAND, ECHO, SHELL_ARGUMENT, Rule, Value, line_before, word_at
from toolrows.redaction.rules import lists
from toolrows.redaction.spans import Span

_WORD = SHELL_ARGUMENT
_OPTIONS = r"(?: -\S+)*"

# Programs, and what stands directly before the password in their command line.
_PASSWORD_AFTER = {
    r"mysql[a-z]*|mariadb[a-z-]*|mycli|7z[az]?|rar|unrar": r" -p(?=\S)",
    r"sshpass": r"^sshpass -p ?",
    r"(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf|crane auth) login|twine upload": r" -p[ =]?",
    r"mongo(?:sh|dump|restore|export|import|stat)?|cqlsh|cypher-shell|rabbitmqadmin|jf rt|svnsync": r" -p ?",
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": r" (?:-a|AUTH(?: default)?|auth) ",
    r"sqlcmd|bcp|[oi]sql|tsql|mosquitto_[ps]ub|ipmitool": r" -P ?",
    r"(?:un)?zip(?: -\w+)* -P": r" -P ",
    r"ldap(?:search|add|modify|delete|whoami|passwd)|security add-[a-z]+-password": r" -w ?",
    r"security (?:unlock|create)-keychain": r" -p ",
    r"(?:user|group)(?:add|mod)|[Pp]s[Ee]xec": r" -[a-zA-Z]{0,3}p ",
    r"net use": rf"""^net use (?:(?:[A-Za-z]:|\*) )?(?=["']?\\\\){_WORD}(?: /\S+)* (?!/)""",
    r"schtasks": r"(?i) /r?p ",
    r"dscl": rf" -passwd {_WORD} ",
    r"openssl passwd": rf"^openssl passwd(?: -salt {_WORD}| -(?!in |salt )\S+)* (?!-)",
    r"xfreerdp": r" /p:",
    r"wandb login": rf"login{_OPTIONS} (?!-)",
    r"ssh-keygen": r" -[NP] ",
    r"openssl": r" -[kK] | [\"']?pass:",
    r"snmp(?:walk|get|set)": r" -[AX] | -c ?(?!public\b)",
    r"snmp-server community": r"^snmp-server community (?!public\b)",
    r"htpasswd": rf" -\w*n\w*b\w* {_WORD} | -\w*b\w*n\w* {_WORD} | -\w*b\w*{_OPTIONS} {_WORD} {_WORD} ",
    r"rabbitmqctl": rf" (?:add_user|change_password|authenticate_user) {_WORD} ",
    r"mysqladmin": r" password ",
    r"wpa_passphrase|net user": rf"^(?:net user|wpa_passphrase) {_WORD} (?!/)",
    r"mc alias set": rf"^mc alias set {_WORD} {_WORD} {_WORD} ",
    r"vault (?:login|operator unseal)": rf"(?:login|unseal){_OPTIONS} (?![\w-]+=|-)",
    r"sqlplus|expdp|impdp": r" \w+/(?=[^\s@]+(?:@|\s|$))",
    r"ConvertTo-SecureString": r"^\S+ (?:-String )?(?=[\"'])",
    r"gh secret set": r" (?:-b|--body)[ =]?",
    r"keyvault secret set|ssm put-parameter": r" --value[ =]",
    r"pulumi config set": rf"--secret {_WORD} (?!-)|set {_WORD} (?={_WORD} --secret)",
}
# Programs that take a user and a password as one argument, with the option and what joins the two.
_LOGIN_AFTER = {
    r"curl(?:\.exe)?": (r" (?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])", ":"),
    r"https?|xh": (r" (?:-a|--auth)[ =]", ":"),
    r"skopeo|podman|buildah|etcdctl": (r" --(?:[a-z]+-)?(?:creds|user)[ =]", ":"),
    r"smbclient|rpcclient": (r" -U ?", "%"),
    r"lftp": (r" -u ", ","),
}
_ECHOED = Pattern(rf"{ECHO}(?={_WORD} ?\|[^|]*\Z)")
_HERE_STRING = Pattern(r"[^\n|;&<]*<<< ?")
_OPTION_READS_INPUT = r"--password-stdin|--with-token|--passphrase-fd"
_PROGRAM_READS_INPUT = (
    r"sudo -S|chpasswd|passwd --stdin|gh secret set|secret put|docker secret create"
    r"|gcloud secrets (?:create|versions add)|vercel env add \w*(?:SECRET|TOKEN|KEY|PASS)"
)


def _argument(text: str, position: int, option: Pattern) -> Value | None:
    if text[position - 1 : position].isalnum() and not text.endswith("\\n", 0, position):
        return None  # the end of a longer word
    if text.endswith(("--name ", "logs ", "log "), 0, position):
        return None  # a container or a folder that is named after the program
    if items := lists.items(text, position):
        return lists.after(option, items)
    command = COMMAND.match(text, position)
    found = None
    if command:
        found = option.search(command[0].replace("\t", " ").replace("\n", " "))
    if not found:
        return None
    return word_at(text, position + found.end())


def _password(option: Pattern, text: str, position: int) -> Iterator[Span]:
    value = _argument(text, position, option)
    if not value:
        return
    if text.startswith(("sqlplus", "expdp", "impdp"), position):
        value = Value(value.text.partition("@")[0], value.start)
    if text.startswith("ssm", position) and not _is_secure_parameter(text, position):
        return
    is_next_option = value.text.startswith("-") and (text[value.start - 1] == " " or value.text[1:].isalpha())
    if _is_password(value.text) and not is_next_option:
        yield value.span


def _is_secure_parameter(text: str, position: int) -> bool:
    command = COMMAND.match(text, position)
    words = command[0].split() if command else []
    return any(word == "SecureString" or names.strength(word) for word in words)


def _is_password(word: str) -> bool:
    is_port_pair = word.replace(":", "").replace(".", "").isdigit() and ":" in word
    is_usage = word.lower() in ("password", "pass", "passwd", "option", "flag")
    return not (is_port_pair or is_usage) and values.is_setting(word, Strength.PASSWORD)


def _login(option: Pattern, joint: str, text: str, position: int) -> Iterator[Span]:
    if login := _argument(text, position, option):
        user, _, password = login.text.partition(joint)
        if _is_password(password):
            yield Value(password, login.start + len(user) + 1).span
        elif not password and values.is_setting(user, Strength.KEY):  # a key in place of the user
            yield Value(user, login.start).span


def _piped(text: str, position: int) -> Iterator[Span]:
    before = line_before(text, position)
    if echo := _ECHOED.search(before):
        value = word_at(text, position - len(before) + echo.end())
    else:
        here_string = _HERE_STRING.match(text, position)
        value = word_at(text, here_string.end()) if here_string else None
    if value:
        if text.startswith("chpasswd", position):
            user, _, password = value.text.partition(":")
            value = Value(password, value.start + len(user) + 1)
        if _is_password(value.text):
            yield value.span


def _program(name: str, read: Callable[[str, int], Iterator[Span]]) -> Rule:
    words = name.replace(" ", r"""[ "',]+""")
    return Rule(f"(?:{words})(?: |{lists.CUE})", read, starts_word=True)


RULES = (
    *(_program(name, partial(_password, Pattern(option))) for name, option in _PASSWORD_AFTER.items()),
    *(_program(name, partial(_login, Pattern(option), joint)) for name, (option, joint) in _LOGIN_AFTER.items()),
    Rule(_OPTION_READS_INPUT, _piped),
    Rule(_PROGRAM_READS_INPUT, _piped, starts_word=True),
)
