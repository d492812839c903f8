"""Notices that several formats need, worded once."""

from toolrows.reading.transcript import Place, Transcript
from toolrows.text import words

_LABEL_CHARS = 200

# Labels for what several harnesses record.
CONTEXT = "Context sent with the prompt"
INSTRUCTIONS = "Instructions for the model"
REPORT = "Report from a sub-agent"


def add_text(transcript: Transcript, text: str, *, at: float | None = None, into: Place = None) -> None:
    """A notice that is named by its first line, with the whole text folded behind it if there is more."""
    text = text.strip()
    if not text:
        return
    label = words.one_line(text.partition("\n")[0].lstrip("# "), _LABEL_CHARS)
    transcript.add_message("notice", label, at=at, into=into, detail="" if label == text else text)


def add_early_stop(transcript: Transcript, reason: str, *, at: float | None = None, into: Place = None) -> None:
    """The model did not get to the end of its reply."""
    transcript.stop_turn_early(f"The reply was stopped early ({reason.replace('_', ' ')})", at=at, into=into)


def add_session_break(transcript: Transcript) -> None:
    """One file can hold several sessions, one after another."""
    if transcript.turns:
        transcript.add_message("notice", "Another session follows")
