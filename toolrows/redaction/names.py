"""Judges a name by its words: does it announce a secret, and how surely?"""

from enum import IntEnum
from functools import lru_cache

from toolrows.redaction.patterns import Pattern


class Strength(IntEnum):
    """The surer the name, the less its value has to look like a secret."""

    NONE = 0
    KEY = 1  # only a random value
    HINT = 2  # a secret word among unknown ones: only a value that mixes letters with digits or symbols
    TOKEN = 3  # issued by a machine, so not plain words
    SECRET = 4  # may be plain words, though a bare one more often names a stored secret
    PASSWORD = 5  # anything


_CUE_WORDS = (
    "pass password passwd passphrase passcode passwort pw pwd pword psk pin pincode secret token cred credential "
    "bearer key auth salt pepper sig pat jwt hmac otp seed sid"
)
# For RE2: from a word that may give a name its strength to the name's end. Lower case may not run on, as in `passed`.
CUE = rf"(?:(?i:{_CUE_WORDS.replace(' ', '|')})|sessionid|SESS(?:ION)?ID|_SK)[sS]?(?:[A-Z\d_.-][\w.-]*)?"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


WORD = Pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")  # of an identifier
_PASSWORD = Pattern(
    r"[a-z]*(?:password|passwd|passphrase|passcode|passwort)|pwd?|psk|pword|pin|pincode"
    r"|(?:db|ssh|root|admin|user|smtp|mail|ftp|sql|mysql|pg|redis|bind|store|key|require|proxy|vnc|wifi)?(?:pass|pwd?)"
)
_GLUED_PASS = Pattern(r"(?!by|com|sur|over|under|tres|render|encom)[a-z]{3,}pass")
_KEY_OWNERS = _set(
    "api access private priv secret signing sign encryption encrypt decryption crypto master license licence auth app "
    "application client account subscription shared preshared admin role jwt hmac aes deploy webhook consumer"
)
_WEAK_WORDS = _set(
    "auth salt pepper sig pat jwt hmac otp totp sk seed sessionid sessid phpsessid jsessionid sid masterauth"
)
_PLURALS = {"passwords": "password", "secrets": "secret", "tokens": "token", "keys": "key"}
# Before a secret word, these make it something else: `next_page_token`, `has_password`, `CACHE_KEY`.
_ABOUT = _set("is has use enable disable allow require show hide skip no min max num total existing invalid missing")
_ACTIONS = _set("reset forgot forgotten change update edit enter")
_OTHER_TOKENS = _set(
    "page next continuation sync cursor start end pad eos bos unk sep mask cls stop progress cancel cancellation "
    "first last prev previous current per design color colour pagination resume idempotency input output prompt "
    "completion cached reasoning special lexer syntax"
)
_OTHER_KEYS = _set(
    "cache public pub publishable idempotency idempotence partition routing object s row sort range hash lookup issue "
    "project site dedup dedupe lock host foreign unique index item entry node parent group shard request message "
    "query map file gpg pgp translation trace build commit artifact asset content thread record task job socket "
    "parameter"
)
_OTHER_PASSES = _set("first second third single multi by render one two test tests compiler final low high band")
# After a secret word, these say that the value is a fact about the secret: `PASSWORD_MIN_LENGTH`, `token_url`.
_FACTS = _set(
    "length len min max minimum maximum size count limit limits budget usage used rate ttl age days hours minutes "
    "seconds secs ms timeout expiry expire expires expiration lifetime at time date interval file files filename path "
    "dir directory folder url uri endpoint host port name names id ids arn ref reference type types kind format "
    "algorithm alg method mode scheme provider backend driver source strategy version policy rule rules regex regexp "
    "pattern prefix suffix header field param label placeholder hint title text message msg error errors description "
    "help prompt enabled disabled required hash hasher hashers digest checksum fingerprint sha rounds issuer audience "
    "scope scopes region env var variable command cmd stdin helper manager class selector index status state username "
    "email reset changed encoding public pub template strength address contract project icon route page screen form "
    "input button rotation model separator encryption engine encoder history iterations store"
)
# And these only say which one it is, or how it is written.
_VARIANTS = _set(
    "prod production dev development stage staging test qa uat live local ci sandbox old new previous current next "
    "primary secondary backup replica ro rw read write readonly admin root default value string data base b hex raw "
    "plain plaintext confirm confirmation again db for eu us v key secret token"
)
_FILE_NAME = Pattern(
    r".*\.(?:py|pyi|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|c|h|cc|cpp|cs|php|sh|md|rst|txt|json|ya?ml|toml|xml|html|css"
    r"|vue|lock|log|tf|sql|ini|cfg|conf|pem|ex|exs)"
)


def words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]


@lru_cache(maxsize=8192)
def strength(name: str) -> Strength:
    if len(name) > 100 or _FILE_NAME.fullmatch(name):
        return Strength.NONE
    parts = [word for word in words(name) if not word.isdigit()]
    return max((_in_place(parts, index, name) for index in range(len(parts))), default=Strength.NONE)


def of_file(path: str) -> Strength:
    """For a file that holds one value and nothing else, such as `.vault-token` or `/run/secrets/db`."""
    *folders, name = path.strip("\"'").replace("\\", "/").split("/")
    if folders[-2:] == ["run", "secrets"]:
        return Strength.PASSWORD
    by_name = strength(name.removesuffix(".txt"))
    if folders[-1:] in (["secrets"], [".secrets"]) and "." not in name.removesuffix(".txt"):
        return max(by_name, Strength.HINT)
    return by_name


def _in_place(parts: list[str], index: int, name: str) -> Strength:
    """The strength of one word, given those around it."""
    before = parts[:index]
    word = parts[index]
    after = parts[index + 1 :]
    if [word, *after] == ["secret", "id"]:  # Vault's is a credential, and others' are names
        return Strength.KEY
    found = _of_word(_PLURALS.get(word, word), before[-1] if before else "")
    if name.isupper() and not after and (word in ("auth", "salt", "pepper") or _GLUED_PASS.fullmatch(word)):
        found = Strength.HINT
    if (word, after) == ("password", ["key"]):  # which entry of a stored secret holds it
        found = Strength.KEY
    if not found or not _FACTS.isdisjoint(after) or not _ABOUT.isdisjoint(before[-2:]):
        return Strength.NONE
    if word in _PLURALS:
        return min(found, Strength.HINT if name.isupper() else Strength.KEY)
    if _VARIANTS.issuperset(after):
        if not _ACTIONS.isdisjoint(before[-1:]):
            return min(found, Strength.HINT)
        return found
    # `SECRET_ACME` is a secret, and `tokenBucket` seldom.
    if (name.isupper() and found >= Strength.TOKEN and word not in ("pass", "pin")) or word == "password":
        return Strength.HINT
    if found >= Strength.TOKEN:
        return Strength.KEY
    return Strength.NONE


def _of_word(word: str, previous: str) -> Strength:
    if word == "pin" and previous not in ("", "card", "user", "admin", "sim", "atm", "security", "account", "device"):
        return Strength.NONE
    if _PASSWORD.fullmatch(word):
        if word == "pass" and previous in _OTHER_PASSES:
            return Strength.NONE
        return Strength.PASSWORD
    if word.endswith(("secret", "secretkey")) or (word, previous) == ("key", "secret"):
        return Strength.SECRET
    if word.endswith("token"):
        if previous in _OTHER_TOKENS:
            return Strength.NONE
        return Strength.TOKEN
    if word in ("credential", "credentials", "cred", "creds", "bearer"):
        return Strength.TOKEN
    if word.endswith("key"):
        owner = word.removesuffix("key") or previous
        if owner in _KEY_OWNERS or owner.endswith("api"):
            return Strength.TOKEN
        if owner in _OTHER_KEYS:
            return Strength.NONE
        return Strength.KEY
    if word in _WEAK_WORDS:
        return Strength.KEY
    return Strength.NONE
