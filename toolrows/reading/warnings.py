"""What was skipped while reading, and where. Repeats of one problem share a line."""

from toolrows import limits

_PLACES_NAMED = 3


def as_warning(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].rstrip(".")


class Warnings:
    def __init__(self) -> None:
        self.file = ""  # set while a companion file is being read
        self.line = 0
        self.unknowns = 0  # how often something had a type that its reader does not know
        self._found: dict[str, tuple[list[str], int]] = {}

    def here(self) -> str:
        if self.line:
            return f"{self.file} line {self.line}".lstrip()
        return self.file

    def add(self, problem: str, where: str | None = None) -> None:
        if problem not in self._found and len(self._found) >= limits.WARNING_KINDS:
            problem = "skipped other input"
        places, count = self._found.get(problem, ([], 0))
        if where is None:
            where = self.here()
        if where not in places:
            self._found[problem] = [*places, where][:_PLACES_NAMED], count + 1

    def unknown(self, what: str, kind: object) -> None:
        # A name that is not a short word may be anything, and is left out rather than cut.
        named = isinstance(kind, str) and len(kind) <= 60
        self.unknowns += named
        self.add(f"skipped a {what} of unknown type" + (f" {kind!r}" if named else ""))

    def lines(self) -> list[str]:
        result = []
        for problem, (places, count) in self._found.items():
            where = ", ".join(filter(None, places))
            if count > _PLACES_NAMED:
                where += f" and {count - _PLACES_NAMED} more"
            result.append(f"{where}: {problem}" if where else problem)
        return result
