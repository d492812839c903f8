"""Key bindings, and the two ways in which they are taught: a line of hints, and the list that `?` shows."""

from collections.abc import Iterable, Sequence

from rich.segment import Segment
from rich.style import Style
from textual.binding import Binding, BindingType

from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import Line, beside, pad, piece, width_of

Hint = tuple[str, str]  # a key, and what it does here

_SPELLINGS = {"escape": "esc", "slash": "/", "question_mark": "?", "down": "↓", "up": "↑", "left": "←", "right": "→"}
_KEY = theme.ACCENT + theme.BOLD
_KEY_CELLS = 9


def key(names: str, action: str, meaning: str = "") -> Binding:
    """With priority, keys take effect in the order typed, even if one of them moves the focus."""
    return Binding(names, action, meaning, priority=True)


def pressing(name: str) -> Style:
    """Makes a click on some text press a key."""
    return Style.from_meta({"@click": f"app.simulate_key({name!r})"})


def tab_line(tabs: Iterable[tuple[str, str]], current: int) -> Line:
    """Each tab is a name, and the key that a click on it presses."""
    line: Line = []
    for position, (name, pressed) in enumerate(tabs):
        if position == current:
            style = _KEY + theme.LINK
        else:
            style = theme.DIM + pressing(pressed)
        line += [Segment("─ ", theme.DIM), piece(name, style), Segment(" ")]
    return line


def hint_line(hints: Iterable[Hint], last: Sequence[Hint], width: int) -> Line:
    """As many of the hints as fit, and the `last` ones at the right edge."""
    line: Line = []
    right = [segment for hint in last for segment in _hint(*hint)]
    for hint in hints:
        if width_of([*line, *_hint(*hint), *right]) + 2 <= width:
            line += _hint(*hint)
    return beside(line, right, width)


def _hint(name: str, meaning: str) -> Line:
    click = pressing(name)
    return [Segment(f" {_SPELLINGS.get(name, name)}", _KEY + click), Segment(f" {meaning} ", theme.DIM + click)]


def listing(bindings: Iterable[BindingType]) -> list[Line]:
    """One line for each binding that has a meaning, with its first key and any arrow that does the same."""
    lines = []
    for binding in bindings:
        if isinstance(binding, Binding) and binding.description:
            first, *others = binding.key.split(",")
            names = [_SPELLINGS.get(name, name) for name in (first, *filter(_SPELLINGS.get, others))]
            lines.append([*pad([Segment(" ".join(names), _KEY)], _KEY_CELLS), Segment(binding.description)])
    return lines
