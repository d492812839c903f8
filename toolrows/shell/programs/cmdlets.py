"""PowerShell's everyday commands, each spelled as the Unix command that does the same."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from toolrows.shell.commands import FED, NOWHERE, Redirect, Word

_Given = dict[str, list[Word]]  # the values of each parameter, by its full name; a switch has none

_VERB_AND_NOUN = re.compile(
    r"(?:add|clear|convert\w*|copy|expand|foreach|format|get|import|invoke|join|measure|move|new|out|pop|push|remove"
    r"|rename|resolve|select|set|sort|split|start|stop|tee|test|wait|where|write)-[a-z]+|[%?]|foreach|where"
)
# Windows PowerShell puts a space before the colon, and names the command as it was typed.
_COMPLAINT = re.compile(r"^(?:([A-Z]\w+-[A-Z]\w+):|([\w-]+) :)(?: |$)", re.MULTILINE)
_COMMON_VALUED = "erroraction ea warningaction encoding width"
_COMMON_SWITCHES = "force verbose confirm whatif passthru nonewline"
_SYNONYMS = {"literalpath": "path", "filepath": "path", "ea": "erroraction", "type": "itemtype"}
_WILDCARD = re.compile(r"[*?\[]")
_ANY_FILE = Word("*", literal=False)


class Twin(NamedTuple):
    words: list[Word]
    redirects: tuple[Redirect, ...] = ()
    on_error: str = ""  # its `-ErrorAction`, in lower case


class _Cmdlet(NamedTuple):
    programs: str  # those that it can be spelled as, of which the first is the usual one
    spell: Callable[[str, _Given], Twin | None]  # None where it has no twin
    positional: str = "path"  # the parameters that need no name, in order
    valued: str = "literalpath"
    switches: str = ""


def is_cmdlet(name: str) -> bool:
    """As opposed to a program, which alone sets `$LASTEXITCODE`."""
    return _full_name(name) in _CMDLETS or bool(_VERB_AND_NOUN.fullmatch(name.lower()))


def twin(name: str, arguments: Sequence[list[Word]]) -> Twin | None:
    """Each argument is a list, as `a, b` is one. What has no twin is left as a program that we do not know."""
    cmdlet = _CMDLETS.get(_full_name(name))
    if cmdlet is None:
        return None
    program = cmdlet.programs.split()[0]
    given = _bind(cmdlet, arguments)
    if given is None:
        return _in_doubt(program, arguments)
    if "whatif" in given:
        return Twin([Word("true")])
    found = cmdlet.spell(program, given) or _in_doubt(program, arguments)
    return found and found._replace(on_error=_text(given, "erroraction").lower())


def complainers(output: str) -> set[str]:
    """The twins of the cmdlets that printed an error."""
    names = {_full_name(new or old) for new, old in _COMPLAINT.findall(output)}
    return {program for name in names & _CMDLETS.keys() for program in _CMDLETS[name].programs.split()}


def _full_name(name: str) -> str:
    return _ALIASES.get(name.lower(), name.lower())


def _bind(cmdlet: _Cmdlet, arguments: Sequence[list[Word]]) -> _Given | None:
    """None if an argument is not understood. A parameter's name can be cut short, as in `-Rec`."""
    valued = f"{cmdlet.positional} {cmdlet.valued} {_COMMON_VALUED}".split()
    known = {*valued, *cmdlet.switches.split(), *_COMMON_SWITCHES.split()}
    given: _Given = {}
    unnamed = []
    remaining = iter(arguments)
    for argument in remaining:
        if not re.match(r"-[A-Za-z]", argument[0].text):
            unnamed.append(argument)
            continue
        typed, _, attached = argument[0].text[1:].lower().partition(":")
        names = [typed] if typed in known else [name for name in known if name.startswith(typed)]
        if len(names) != 1:
            return None
        name = _SYNONYMS.get(names[0], names[0])
        if names[0] not in valued:
            if attached != "$false":
                given[name] = []
        elif attached:
            given[name] = [argument[0]._replace(text=argument[0].text.partition(":")[2]), *argument[1:]]
        else:
            given[name] = next(remaining, [])
        if names[0] == "literalpath":
            given["literally"] = []
    open_places = [name for name in cmdlet.positional.split() if name not in given]
    if len(unnamed) > len(open_places):
        return None
    return given | dict(zip(open_places, unnamed, strict=False))


def _text(given: _Given, name: str) -> str:
    return " ".join(word.text for word in given.get(name, ()))


def _paths(given: _Given, name: str = "path") -> list[Word]:
    """A cmdlet expands wildcards itself, so quotes do not stop them."""
    expands = name == "path" and "literally" not in given
    return [
        Word(word.text.replace("\\", "/"), word.literal and not (expands and _WILDCARD.search(word.text)))
        for word in given.get(name, ())
    ]


def _line(*parts: str | Word) -> list[Word]:
    return [Word(part) if isinstance(part, str) else part for part in parts if part]


def _in_doubt(program: str, arguments: Sequence[list[Word]]) -> Twin | None:
    """For a use that is not understood: where the line is, or what is left of the files, is then not known."""
    if program in ("cd", "pushd"):
        return Twin(_line(program, _ANY_FILE))
    if program not in ("rm", "mv", "cp"):
        return None
    named = [word for argument in arguments for word in argument if not word.text.startswith("-")]
    covered = [Word(f"*/{posixpath.basename(word.text)}*", literal=False) for word in named]
    return Twin(_line(program, *(covered or [_ANY_FILE])))


# The spellings


def _with_paths(program: str, given: _Given) -> Twin:
    return Twin(_line(program, *_paths(given)))


def _list(program: str, given: _Given) -> Twin:
    names = [*given.get("filter", ()), *given.get("include", ())]
    if not names:
        return _with_paths(program, given)
    return Twin(_line("find", *_paths(given), *(part for name in names for part in _line("-name", name))))


def _unpack(program: str, given: _Given) -> Twin:
    return Twin(_line(program, *_paths(given), "-d", *(_paths(given, "destinationpath") or [Word(".")])))


def _remove(program: str, given: _Given) -> Twin:
    """With no path, it takes its files from the pipe."""
    return Twin(_line(program, "-r" if "recurse" in given else "", *(_paths(given) or [FED])))


def _move_or_copy(program: str, given: _Given) -> Twin:
    options = ["-r" if "recurse" in given else "", "-f" if "force" in given else ""]
    return Twin(
        _line(program, *options, *(_paths(given) or [_ANY_FILE]), *(_paths(given, "destination") or [Word(".")]))
    )


def _rename(program: str, given: _Given) -> Twin | None:
    """The new name is in the old one's folder."""
    sources, names = _paths(given), _paths(given, "newname")
    if len(sources) != 1 or len(names) != 1:
        return None
    target = posixpath.join(posixpath.dirname(sources[0].text), posixpath.basename(names[0].text))
    return Twin(_line(program, sources[0], Word(target, sources[0].literal and names[0].literal)))


def _new_item(program: str, given: _Given) -> Twin | None:
    kind = _text(given, "itemtype").lower()
    places = _paths(given) or [Word(".")]
    for name in _paths(given, "name"):
        places = [Word(f"{place.text}/{name.text}", place.literal and name.literal) for place in places]
    if program == "mkdir" or (kind and "directory".startswith(kind)):
        return Twin(_line("mkdir", *places))
    if not "file".startswith(kind):
        return None
    return Twin(_line("cat" if "value" in given else ":"), tuple(Redirect(">", place) for place in places))


def _write(program: str, given: _Given) -> Twin:
    operator = ">>" if "append" in given else ">"
    return Twin(_line(program), tuple(Redirect(operator, path) for path in _paths(given) or [_ANY_FILE]))


def _append(program: str, given: _Given) -> Twin:
    return _write(program, given | {"append": []})


def _read(program: str, given: _Given) -> Twin:
    for parameters, cutter in (("totalcount first head", "head"), ("tail last", "tail")):
        for name in given.keys() & parameters.split():
            return Twin(_line(cutter, "-n", *given[name], *_paths(given)))
    return _with_paths(program, given)


def _select(program: str, given: _Given) -> Twin | None:
    if given.keys() in ({"first"}, {"last"}):
        return _read(program, given)
    return Twin(_line("cut"))  # a filter whose effect is not followed


def _search(program: str, given: _Given) -> Twin:
    options = ["" if "casesensitive" in given else "-i", "-v" if "notmatch" in given else ""]
    options += [f"--{name}" for name in ("simplematch", "context", "quiet") if name in given]
    patterns = [part for pattern in given.get("pattern", ()) for part in _line("-e", pattern)]
    return Twin(_line(program, *options, *patterns, *_paths(given)))


def _discard(program: str, given: _Given) -> Twin:
    return Twin(_line(program), (Redirect(">", NOWHERE),))


def _echo(program: str, given: _Given) -> Twin:
    return Twin(_line(program, *given.get("object", ())))


_CMDLETS = {
    "set-location": _Cmdlet("cd", _with_paths),
    "push-location": _Cmdlet("pushd", _with_paths),
    "pop-location": _Cmdlet("popd", _with_paths),
    "get-location": _Cmdlet("pwd", _with_paths),
    "get-childitem": _Cmdlet(
        "ls find", _list, "path filter", "literalpath include exclude depth", "recurse file directory name"
    ),
    "test-path": _Cmdlet("stat", _with_paths, valued="literalpath pathtype"),
    "get-item": _Cmdlet("stat", _with_paths),
    "get-content": _Cmdlet(
        "cat head tail", _read, valued="literalpath totalcount first head tail last", switches="raw"
    ),
    "remove-item": _Cmdlet("rm", _remove, switches="recurse"),
    "move-item": _Cmdlet("mv", _move_or_copy, "path destination"),
    "copy-item": _Cmdlet("cp", _move_or_copy, "path destination", switches="recurse"),
    "rename-item": _Cmdlet("mv", _rename, "path newname"),
    "expand-archive": _Cmdlet("unzip", _unpack, "path destinationpath"),
    "new-item": _Cmdlet(": cat mkdir", _new_item, valued="itemtype type name value"),
    "mkdir": _Cmdlet("mkdir", _new_item, valued="name"),
    "set-content": _Cmdlet("cat", _write, "path value"),
    "add-content": _Cmdlet("cat", _append, "path value"),
    "clear-content": _Cmdlet(":", _write),
    "out-file": _Cmdlet("cat", _write, "path encoding", "literalpath filepath inputobject", "append"),
    "tee-object": _Cmdlet("tee", _with_paths, valued="literalpath filepath variable", switches="append"),
    "out-null": _Cmdlet("cat", _discard),
    **dict.fromkeys(("out-string", "out-host"), _Cmdlet("cat", _with_paths, "", "", "stream")),
    "select-object": _Cmdlet("cut head tail", _select, "property", "first last skip expandproperty", "unique"),
    "select-string": _Cmdlet(
        "select-string", _search, "pattern path", "literalpath context", "casesensitive notmatch simplematch quiet"
    ),
    **dict.fromkeys(("write-output", "write-host"), _Cmdlet("echo", _echo, "object", "foregroundcolor")),
    "start-sleep": _Cmdlet("sleep", _with_paths, "seconds", "milliseconds"),
}
_ALIASES = {
    alias: name
    for name, aliases in {
        "set-location": "cd chdir sl",
        "push-location": "pushd",
        "pop-location": "popd",
        "get-location": "gl pwd",
        "get-childitem": "dir gci ls",
        "get-item": "gi",
        "get-content": "cat gc type",
        "remove-item": "del erase rd ri rm rmdir",
        "move-item": "mi move mv",
        "copy-item": "copy cp cpi",
        "rename-item": "ren rni",
        "new-item": "ni",
        "mkdir": "md",
        "add-content": "ac",
        "clear-content": "clc",
        "tee-object": "tee",
        "select-object": "select",
        "select-string": "sls",
        "write-output": "echo write",
        "start-sleep": "sleep",
    }.items()
    for alias in aliases.split()
}
