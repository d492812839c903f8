"""A long session with wrapped lines, and a reader who wanders through it, in any browser."""

import random
import time

from scripted_agents import Claude
from support import append, reply

TURNS = 30
FILES = [f"src/part_{number}.py" for number in range(8)]
HUNKS = 9
WRAPS = " and so on" * 16

# Lines are found by their words, which no two share, and measured with no help from the page.
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const LINES = "[data-pane]:not([hidden]) :is(.tr-prose p, .tr-lines code)";
const lineWith = (words) => all(LINES).find((line) => line.textContent === words && line.checkVisibility());
const uncoveredTop = (element, depth = 4) => {
  const box = element?.getBoundingClientRect();
  const front = box && document.elementFromPoint(box.left + Math.min(box.width / 2, 40), box.top + depth);
  return front && element.contains(front) ? box.top : null;
};
const readLine = () => {
  for (let y = innerHeight * 0.4; y < innerHeight * 0.9; y += 10) {
    const line = document.elementsFromPoint(innerWidth * 0.45, y).map((one) => one.closest(LINES) ?? one.querySelector(":scope > code")).find((one) => one?.matches(LINES));
    if (line && uncoveredTop(line)) return [line.textContent, uncoveredTop(line)];
  }
  return null;
};
"""


def line(path, number):
    return f"value_{number} = '{path} {number}{WRAPS}'\n"


def long_review():
    """Each turn has an output of 200 lines and a long answer. One call changes all the hunks of a file."""
    agent = Claude({path: "".join(line(path, number) for number in range(HUNKS * 12)) for path in FILES})
    for turn in range(1, TURNS + 1):
        if turn > 1:
            agent.prompt(f"Question {turn}.")
        agent.run(f"step {turn}", "\n".join(f"output {turn}-{number}.{WRAPS}" for number in range(200)))
        if turn <= len(FILES):
            path = FILES[turn - 1]
            agent.read(path)
            lines = agent.files[path].splitlines(keepends=True)
            lines[6::12] = [f"changed_{one}" for one in lines[6::12]]
            agent.write(path, "".join(lines))
        paragraphs = (f"Answer {turn}-{number}.{WRAPS * 3}" for number in range(4 + turn % 7 * 3))
        agent.records.append(reply("\n\n".join(paragraphs)))
    return agent


def go_on(agent, transcript, act):
    """Appends what `act` makes the agent do."""
    agent.records = []
    act()
    append(transcript, *agent.records)


class Reader:
    """`run` takes the body of a JavaScript function, and gives its result. `reload` waits for the new page."""

    def __init__(self, run, reload):
        self.reload = reload
        self._run = run

    def run(self, script):
        return self._run(HELPERS + script)

    def settled(self, expression, accept=lambda value: value is not None):
        """The value of an expression, once it is acceptable and has stopped changing."""
        ends, values = time.monotonic() + 15, []
        while time.monotonic() < ends:
            values.append(self.run(f"return {expression}"))
            if accept(values[-1]) and values[-3:] == [values[-1]] * 3:
                return values[-1]
            time.sleep(0.04)
        raise AssertionError(f"{expression} ended as {values[-1]!r}")

    def reading(self):
        """The words of a line in the middle of the screen, and its height there."""
        return self.settled("readLine()")

    def sees(self, element):
        return self.settled(f"uncoveredTop({element})")

    def still_sees(self, reading, within=2):
        words, top = reading
        self.settled(f"uncoveredTop(lineWith({words!r}))", lambda now: now is not None and abs(now - top) <= within)

    def follow(self, links, index):
        """Clicks a link, and sees what it leads to."""
        link = f"all({links!r})[{index}]"
        address = self.settled(f"{link}?.hash ?? null")
        self.run(f"{link}.click()")
        self.sees(f"document.querySelector('{address}')")


def walk(reader, agent, transcript, *, seed, steps):
    """Jumps, scrolls, goes back and reloads on a served page, while the agent goes on."""
    chance = random.Random(seed)
    behind = []  # what was being read at each earlier entry of the history

    def jump():
        behind.append(reader.reading())
        links, count = chance.choice(
            [("#contents a", TURNS - 3), ("#tree a[title^=src]", len(FILES)), ("#files .tr-calls a", 0)]
        )
        count = count or reader.run(f"return all({links!r}).length")
        if count:
            reader.follow(links, chance.randrange(count))
        else:
            behind.pop()

    def scroll():
        reader.run(f"document.activeElement.blur(); scrollBy(0, {chance.randrange(200, 900)})")

    def back():
        if behind:
            reader.run("history.back()")
            reader.still_sees(behind.pop(), within=200)  # an edit since then may be on the same screen

    def reload():
        reading = reader.reading()
        reader.reload()
        reader.still_sees(reading)

    def update():
        reading, total = reader.reading(), reader.run("return all('#net-total')[0].textContent")
        path, mark = chance.choice(FILES), f"added_{agent.count}"
        go_on(agent, transcript, lambda: agent.edit(path, line(path, 0), f"{line(path, 0)}{mark} = 1\n"))
        go_on(agent, transcript, lambda: agent.write(f"above/{mark}.py", f"{mark} = 2\n"))
        reader.settled("all('#net-total')[0].textContent", lambda now: now != total)
        reader.settled(f"all('[data-path=\"above/{mark}.py\"]').length", bool)
        reader.still_sees(reading, within=200)

    reader.follow("#contents a", 10)
    for _ in range(steps):
        chance.choices([jump, scroll, back, reload, update], weights=[5, 3, 3, 1, 3])[0]()
