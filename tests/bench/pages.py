"""What a reader waits for in the browser, and when following a session."""

import shutil
import socket
import subprocess
import threading
import time
from statistics import median
from urllib.parse import urlsplit

from support import append, call, prompt

from bench.machine import TOOLROWS, WORK, start

TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"
UNTIL = "const until = async test => { while (!test()) await new Promise(done => setTimeout(done, 1)); await new Promise(requestAnimationFrame); };"
OPEN_CARD = f"""async share => {{ {UNTIL}
  const rows = document.querySelectorAll('.tr-row'), row = rows[Math.floor(rows.length * share)], began = performance.now();
  for (let one = row.firstElementChild; one; one = one.parentNode.closest('details')) one.open = true;
  await until(() => row.querySelector('.tr-card'));
  return performance.now() - began; }}"""
SEARCH = f"""async text => {{ {UNTIL}
  const input = document.querySelector('#search'), found = document.querySelector('#found'), began = performance.now();
  input.value = text; found.textContent = ''; input.dispatchEvent(new Event('input'));
  await until(() => found.textContent === 'No matches');
  return performance.now() - began; }}"""
SEE_ROW = f"""id => {{ {UNTIL} window.seen = until(() => document.querySelector('#turns').lastElementChild
  .querySelector(`[data-call-id="${{id}}"]`)).then(() => Date.now()); }}"""


def loading(browser, path):
    """Seconds to the load event and two more frames."""
    times = []
    for _ in range(3):
        with browser.new_context(offline=True) as context:
            page = context.new_page()
            page.goto(path.as_uri(), timeout=120_000)
            times.append(page.evaluate(TWO_FRAMES))
    return median(times) / 1000


def using(browser, path):
    """Seconds to open a card, for a search right after loading, and for later searches. No search finds anything."""
    with browser.new_page() as page:
        page.goto(path.as_uri())
        first = page.evaluate(SEARCH, "no such text")
        card = median(page.evaluate(OPEN_CARD, share) for share in (0.1, 0.3, 0.5, 0.7, 0.9))
        later = median(page.evaluate(SEARCH, f"no such text {n}") for n in range(3))
    return card / 1000, first / 1000, later / 1000


def serving(browser, path):
    """Seconds from starting `serve` to its first page's load event, and two more frames."""
    with browser.new_page() as page:
        began = time.time()
        with start(TOOLROWS, "serve", path, stdout=subprocess.PIPE, text=True) as server:
            try:
                page.goto(server.stdout.readline().strip(), timeout=120_000)
                shown = page.evaluate(TWO_FRAMES) + page.evaluate("performance.timeOrigin")
                assert page.locator(".tr-turn").count()
                return shown / 1000 - began
            finally:
                server.kill()


def live(browser, source, clients):
    """Seconds for the first page, and from appending a call to seeing its row while other clients listen too."""
    path = shutil.copyfile(source, WORK / "live.jsonl")
    append(path, prompt("Now live"))
    with start(TOOLROWS, "serve", path, stdout=subprocess.PIPE, text=True) as server, browser.new_page() as page:
        try:
            address, began = server.stdout.readline().strip(), time.perf_counter()
            page.goto(address, wait_until="commit", timeout=120_000)
            first_page = time.perf_counter() - began
            page.get_by_text("Live", exact=True).first.wait_for(timeout=120_000)
            for _ in range(clients - 1):
                listen(urlsplit(address), page.locator("#page").get_attribute("data-session"))
            time.sleep(2 + clients / 4)  # each is first sent the whole session
            return first_page, median(delay(page, path, f"live-{n}") for n in range(9))
        finally:
            server.kill()


def listen(address, session):
    connection = socket.create_connection((address.hostname, address.port))
    connection.sendall(f"GET {session}/events?{address.query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())

    def drain():
        with connection:
            while connection.recv(1 << 20):
                pass

    threading.Thread(target=drain, daemon=True).start()


def delay(page, path, name):
    time.sleep(0.4)
    page.evaluate(SEE_ROW, name)
    began = time.time()
    append(path, call(name, "Read", {"file_path": name}))
    return page.evaluate("window.seen") / 1000 - began


def following(source):
    path, delays = shutil.copyfile(source, WORK / "live.jsonl"), []
    with start(TOOLROWS, "show", "--follow", path, stdout=subprocess.PIPE, text=True) as process:
        for n in range(10):
            began = time.perf_counter()
            append(path, call(f"live-{n}", "Read", {"file_path": f"live-{n}"}))
            next(line for line in process.stdout if f"live-{n}" in line)
            delays.append(time.perf_counter() - began)
            time.sleep(0.113)
        process.kill()
    return median(delays[1:])
