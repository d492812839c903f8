"""The viewport never counts lines, so it is compared with a view that does."""

from hypothesis import given
from hypothesis import strategies as st

from toolrows.browse.document import Document, Drawn, Entry, Outline
from toolrows.browse.viewport import Spot, Viewport


class Boxes(Document):
    """Each entry is one line when closed, and as many as its node says when open."""

    def opens(self, entry):
        return True

    def draw(self, entry, width):
        return Drawn([[]] * (entry.node if self.is_open(entry) else 1))


def viewport_of(groups, height):
    document, entries = Boxes(), []
    for group in groups:
        for place, (lines, spaced) in enumerate(group):
            entries.append(Entry(str(len(entries)), lines, back=place, size=1 if place else len(group), spaced=spaced))
    document.outline = Outline(entries)
    viewport = Viewport(document)
    viewport.resize(40, height)
    return viewport


def every_line(viewport):
    shown = [at for at in range(len(viewport.document.outline)) if viewport.document.shown(at) == at]
    return [Spot(at, line) for at in shown for line in range(len(viewport.drawn(at).lines))]


GROUPS = st.lists(
    st.lists(st.tuples(st.integers(1, 25), st.booleans()), min_size=1, max_size=4), min_size=1, max_size=6
)
MOVES = [
    lambda view: view.step(1),
    lambda view: view.step(-1),
    lambda view: view.skip(1),
    lambda view: view.skip(-1),
    lambda view: view.scroll(7),
    lambda view: view.scroll(-3),
    lambda view: view.set_open(True),
    lambda view: view.set_open(False),
    lambda view: view.go(view.document.shown(len(view.document.outline) // 2)),
    lambda view: view.resize(40, 23 - view.height),
    Viewport.go_to_end,
]


@given(GROUPS, st.integers(3, 20), st.lists(st.sampled_from(MOVES), max_size=25))
def test_the_screen_is_a_stretch_of_the_document_with_the_cursor_in_it(groups, height, moves):
    viewport = viewport_of(groups, height)
    for move in moves:
        move(viewport)
        lines, spots = every_line(viewport), viewport.spots()
        start = lines.index(spots[0])
        assert spots == lines[start : start + viewport.height]
        assert viewport.cursor in [spot.position for spot in spots]


@given(GROUPS, st.integers(3, 20))
def test_stepping_passes_every_entry_and_every_line_both_ways(groups, height):
    viewport = viewport_of(groups, height)
    lines = [spot for spot in every_line(viewport) if spot.line >= viewport.drawn(spot.position).head]
    for direction in (1, -1):
        seen, visited = set(viewport.spots()), {viewport.cursor}
        for _ in lines:
            viewport.step(direction)
            seen.update(viewport.spots())
            visited.add(viewport.cursor)
        assert seen >= set(lines)
        assert len(visited) == len(viewport.document.outline)
