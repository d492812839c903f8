"""A repository whose lines were written by recorded sessions."""

from workshop import Claude, Workshop

from bench.machine import HOME

SESSIONS, FILES, EDITS = 20, 25, 50  # each session makes so many edits, and one commit


def _function(file, number, factor):
    return f"def total_{file}_{number}(items):\n    return sum(item.price * {factor} for item in items)\n\n\n"


def build():
    """Its folder. The sessions are in the benchmark's home folder."""
    shop = Workshop(HOME)
    for file in range(FILES):
        shop.write(f"part_{file}.py", "".join(_function(file, n, 1) for n in range(SESSIONS * EDITS // FILES)))
    shop.commit()
    for session in range(SESSIONS):
        agent = Claude(shop, f"session-{session}")
        for edit in range(session * EDITS, (session + 1) * EDITS):
            number, file = divmod(edit, FILES)
            agent.say("This price is wrong too.")
            agent.edit(f"part_{file}.py", _function(file, number, 1), _function(file, number, 2))
        shop.commit()
    return shop.root
