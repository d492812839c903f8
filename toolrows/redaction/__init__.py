"""Finds secrets by their context and masks them, keeping every line in its place.

`rules/` has one module for each context. They share two judgements: `names` of what a value is called, and `values` of
what it looks like. `Known` carries what was found in one part of a session to the copies in the others. `boundary` is
where the model is masked, by the one `walk`. `sharing` uses that walk again, for a page or Markdown.
"""

from collections.abc import Callable
from typing import TypeVar

from toolrows.redaction.chosen import Chosen, Redact
from toolrows.redaction.copies import Copies, may_be_copy, to_look_for
from toolrows.redaction.known import Known
from toolrows.redaction.masker import Masker
from toolrows.redaction.spans import MASK

__all__ = ["MASK", "Known", "Masker", "Redact", "at_once", "mask", "may_be_copy"]

T = TypeVar("T")


def at_once(work: Callable[[Masker], T], chosen: Chosen | None = None) -> tuple[T, int]:
    """Masks something that is whole and belongs to no session, and counts its secrets. The work may be done twice."""
    masker = Masker(chosen=chosen)
    result = work(masker)
    if found := to_look_for(masker.found):
        masker = Masker(Copies(found), chosen)
        result = work(masker)
    return result, masker.count


def mask(text: str, chosen: Chosen | None = None) -> tuple[str, int]:
    return at_once(lambda masker: masker.text(text), chosen)
