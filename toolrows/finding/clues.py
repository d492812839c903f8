"""Whether a session's undecoded bytes may hold a text. A wrong yes only costs time, but a wrong no loses a match.

Only the text's letters are looked for, since JSON, Markdown and colour codes all put other things between them.
A row's title is in no file as it is shown: it joins a verb, which is ours or from the tool's name, to some arguments.
"""

import unicodedata
from collections.abc import Iterable
from itertools import dropwhile, filterfalse

import re2

from toolrows.text import matching
from toolrows.text.patterns import lazy

# The words that titles add to a transcript's own. A test checks them against every recording and story.
_TITLE_WORDS = (
    "a add advisor agent agents apply as ask attempted back batch call called calls cancel check child close code"
    " command commands complete computer create declined delete diff directories directory done edit edited edits"
    " enter exit fetch file files find follow for generate get goal had hand image in inbox intent interrupt into item"
    " items later launch leave line lines list listed look map mark message mode monitor notify of off other output"
    " patch permission plan propose ran read remember rename report resource resources resume routing run running"
    " schedule schedules script scripts search searches send session sessions set shell skill smart start stop symbol"
    " task tasks terminal terminals the timer to todo todos tool tools topic turn type up update use view wait wake"
    " web workflow worktree write"
).split()
_TITLE_WORDS += ["sub agent", "sub agents"]  # as `_words` writes a hyphen
_BETWEEN_PARTS = lazy(r" · |[,:] | \(| (?:in|to|→) |\[redacted\]|…")
_LETTER_RUN = lazy(r"[^\0-/:-@\[-`{-\xa0\u0300-\u036f·…→]+")
_VERB_WORDS = 5  # at most, from a tool's name
_LETTERS = 48  # of a part; the session is then searched for all of it
_PARTS = 8
_SCANNER_BYTES = 1 << 28  # at most; it takes what it needs
_RAREST_FIRST = "zjqx97586v34wyk021bgfhmupdlcaorsnet"  # in transcripts
_TELLING_LETTERS = 6  # so many in a row are seldom there by chance

_NOT_LETTER = "(?:{})".format(
    "|".join(
        [
            r"[^a-z0-9\x80-\xff]|\xc2\xa0|\\[ntrbf]|\\u00[0-7a][0-9a-f]",  # punctuation and spaces, plain or escaped
            r"[\xcc\xcd][\x80-\xbf]|\\u03[0-6][0-9a-f]",  # accents
            r"\\u001b\[[0-9;]*[a-z]",  # a colour code
            r'\]\([^)"]*\)|&[a-z]+;',  # a link's address, and an entity
        ]
    )
)
_TOOL_NAME = r'(?:name|tool)\\*": ?\\*"[\w.:/-]*{word}|_{word}|{word}_'


class Clues:
    """`is_shown` says that the texts may be anything on a page, and not only what a transcript has, as a path is."""

    def __init__(self, *queries: str, is_shown: bool) -> None:
        # Each way is a set of patterns. The bytes may hold a text if they have all the patterns of any one way.
        ways = [way for query in queries for way in _ways(query, is_shown)]
        self._patterns = list(set().union(*ways))
        self._ways = [{self._patterns.index(pattern) for pattern in way} for way in ways]
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.case_sensitive = False
        options.max_mem = _SCANNER_BYTES
        self._scanner = re2.Set.SearchSet(options)
        for pattern in self._patterns:
            self._scanner.Add(pattern.encode())
        self._scanner.Compile()
        trace = _trace(queries[0], is_shown) if len(queries) == 1 else ""
        self._trace = re2.compile(trace.encode(), options)

    def leave_trace_in(self, chunks: Iterable[bytes]) -> bool:
        """A rougher test than `are_in`, and about three times as quick."""
        return not self._trace.pattern or any(map(self._trace.search, chunks))

    def are_in(self, chunks: Iterable[bytes]) -> bool:
        if not all(self._ways):
            return True
        found: set[int] = set()
        for chunk in chunks:
            found.update(self._scanner.Match(chunk) or ())
            if any(way <= found for way in self._ways):
                return True
        return False


def _ways(query: str, is_shown: bool) -> list[set[str]]:
    """The text may be all the transcript's, or begin with some words of a tool's name."""
    if not is_shown:
        return [{_loosely([matching.folded(query)])} - {""}]
    first, *others = _parts(query)
    rest = {_loosely(words) for words in others if words}
    ways = []
    for count in range(min(len(first), _VERB_WORDS) + 1):
        named = {_TOOL_NAME.format(word=_loosely([word])) for word in first[:count] if not _is_title_word(word)}
        subject = {_loosely(first[count:])} if first[count:] else set()
        ways.append(named | subject | rest)
    return ways


def _trace(query: str, is_shown: bool) -> str:
    """A pattern that every way implies: the end of the longest word, from a rare letter on.

    RE2 leaps to each place where a single pattern's first letter is. For a set of patterns, it steps through each byte.
    """
    word = matching.folded(query)
    if is_shown:
        sought = [word for part in _parts(query) for word in part if word in " ".join(part)[:_LETTERS]]
        word = max(filterfalse(_is_title_word, sought), key=len, default="")
    word = word[:_LETTERS]
    starts = word[: -_TELLING_LETTERS + 1]
    start = next((starts.index(letter) for letter in _RAREST_FIRST if letter in starts), 0)
    return _loosely([word[start:]])


def _parts(query: str) -> list[list[str]]:
    """The words of each piece that a title may have joined to the others."""
    parts = _BETWEEN_PARTS.split(matching.folded(query))[:_PARTS]
    return [_without_title_words(_words(part)) for part in parts]


def _words(text: str) -> list[str]:
    """Each with a space for the punctuation in it."""
    return [" ".join(letters) for letters in map(_LETTER_RUN.findall, text.split()) if letters]


def _without_title_words(words: list[str]) -> list[str]:
    """Those at either end are left out. The outermost may be only a piece of one."""
    if len(words) == 1 and any(words[0] in word for word in _TITLE_WORDS):
        return []
    if words and any(word.endswith(words[0]) for word in _TITLE_WORDS):
        words = words[1:]
    if words and any(word.startswith(words[-1]) for word in _TITLE_WORDS):
        words = words[:-1]
    words = list(dropwhile(_is_title_word, words))
    while words and _is_title_word(words[-1]):
        words.pop()
    return words


def _is_title_word(word: str) -> bool:
    is_count = word.isdigit() and len(word) < 4
    return is_count or word in _TITLE_WORDS


def _loosely(words: list[str]) -> str:
    runs = _LETTER_RUN.findall(" ".join(words)[:_LETTERS])
    return f"{_NOT_LETTER}+".join(f"{_NOT_LETTER}*".join(map(_letter, run)) for run in runs)


def _letter(letter: str) -> str:
    """Every way in which it may be written: in either case, composed or not, in UTF-8 or as a JSON escape."""
    if letter.isascii() and letter != "i":
        return letter
    cases = {letter, letter.upper(), *{"i": "İ", "σ": "ς"}.get(letter, "")}
    forms = {form for case in cases for form in _compositions(case)}
    return "(?:{})".format("|".join(sorted("".join(map(_encoded, form)) for form in forms)))


def _compositions(letter: str) -> set[str]:
    """From wholly decomposed to wholly composed. An accent that stands alone is one of the things between letters."""
    pieces = unicodedata.normalize("NFD", letter)
    forms = {matching.composed(pieces[:cut]) + pieces[cut:] for cut in range(len(pieces) + 1)}
    forms |= {matching.composed(pieces[0] + piece) for piece in pieces[1:] if unicodedata.combining(piece)}
    return {"".join(_LETTER_RUN.findall(form)) for form in forms}


def _encoded(character: str) -> str:
    if character.isascii():
        return character
    plain = "".join(rf"\x{byte:02x}" for byte in character.encode(errors="surrogatepass"))
    units = character.encode("utf-16-be", "surrogatepass").hex()
    escaped = "".join(rf"\\+u{units[at : at + 4]}" for at in range(0, len(units), 4))
    return f"(?:{plain}|{escaped})"
