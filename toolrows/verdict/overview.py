"""What is said of many sessions together. The terminal and Markdown lay out these same words."""

from collections import defaultdict
from collections.abc import Sequence

from toolrows.rows import captions
from toolrows.text import words
from toolrows.verdict import totals, wording
from toolrows.verdict.summary_line import NOT_EXACT, SummaryLine

Table = list[list[str]]  # its headings, then its rows. The first column has the transcripts' own text


def tally(sessions: Sequence[SummaryLine]) -> str:
    troubled = sum(session.fails_gate for session in sessions)
    if troubled:
        return f"{words.count(len(sessions), 'session')} · {troubled:,} with problems"
    return words.count(len(sessions), "session")


def by_project(sessions: Sequence[SummaryLine]) -> dict[str, list[SummaryLine]]:
    """Under the shortest end of each project's path that tells it from the others. The order is kept."""
    groups = defaultdict(list)
    for session in sessions:
        groups[session.project].append(session)
    namesakes = defaultdict(list)
    for project in groups:
        namesakes[captions.project(project) or "Unknown project"].append(project)
    names: dict[str, str] = {}
    for name, projects in namesakes.items():
        shown = [name] if len(projects) == 1 else _distinct_ends(projects)
        names.update(zip(projects, shown, strict=True))
    return {names[project]: group for project, group in groups.items()}


def _distinct_ends(paths: Sequence[str]) -> Sequence[str]:
    split = [path.replace("\\", "/").split("/") for path in paths]
    for length in range(2, max(map(len, split))):
        ends = ["/".join(parts[-length:]) for parts in split]
        if len(set(ends)) == len(paths):
            return ends
    return paths


def distinctions(sessions: Sequence[SummaryLine]) -> list[str]:
    """For each session, what tells it from the others with its title and harness: its model, or else its file."""
    alike = defaultdict(list)
    for session in sessions:
        alike[session.title, session.harness].append(session)
    said = {}
    for group in alike.values():
        models = {session.model for session in group}
        for session, name in zip(group, _differing_parts([session.name for session in group]), strict=True):
            model = session.model if len(models) > 1 else ""
            is_enough = len(models) == len(group) and (model or len(group) == 1)
            said[id(session)] = model if is_enough else f"{model} {name}".strip()
    return [said[id(session)] for session in sessions]


def _differing_parts(paths: Sequence[str]) -> list[str]:
    """Without the folders that they all start with, or the name that they all end with."""
    split = [path.split("/") for path in paths]
    for end in (0, -1):
        while all(len(parts) > 1 for parts in split) and len({parts[end] for parts in split}) == 1:
            for parts in split:
                parts.pop(end)
    return ["/".join(parts) for parts in split]


def spending(sessions: Sequence[SummaryLine]) -> tuple[list[Table], list[str]]:
    """The totals by project and by model, and what a reader must know of them."""
    projects = {name: _total(group) for name, group in by_project(sessions).items()}
    whole = _total(sessions)
    if len(projects) > 1:
        projects["All projects"] = whole
    tables = [_projects(projects)]
    if whole.models:
        tables.append(_models(whole))
    notes = [f"{whole.priced:,} of {words.count(whole.sessions, 'session')} recorded a cost."]
    if note := legend(sessions):
        notes.append(note)
    if whole.repeated_tokens:
        notes.append(f"{words.amount(whole.repeated_tokens)} tokens that forks or copies repeat are counted once.")
    return tables, notes


def legend(sessions: Sequence[SummaryLine]) -> str:
    if any(session.cell("Lines").text.endswith(NOT_EXACT) for session in sessions):
        return f"Lines marked {NOT_EXACT} are not exact."
    return ""


def _total(sessions: Sequence[SummaryLine]) -> totals.Total:
    return totals.total([session.spending for session in sessions])


def _projects(projects: dict[str, totals.Total]) -> Table:
    table = [["By project", "Sessions", "Time", "Tokens", "Cost"]]
    for name, total in projects.items():
        time = words.elapsed(total.duration_ms) if total.duration_ms else ""
        table.append([name, f"{total.sessions:,}", time, _amount(total.tokens), _cost(total)])
    filled = [column for column in range(len(table[0])) if any(row[column] for row in table[1:])]
    return [[row[column] for column in filled] for row in table]


def _models(whole: totals.Total) -> Table:
    table = [["By model", "In", "Out", "Cached"]]
    for name, spent in sorted(whole.models.items(), key=lambda pair: -pair[1].output):
        table.append([name or "unnamed model", *map(_amount, (spent.input, spent.output, spent.cached))])
    return table


def _amount(tokens: int) -> str:
    return words.amount(tokens) if tokens else ""


def _cost(total: totals.Total) -> str:
    if not total.priced:
        return ""
    if total.priced < total.sessions:
        return f"{wording.cost(total.cost_usd)} for {total.priced:,}"
    return wording.cost(total.cost_usd)
