"""A short pass in Firefox and WebKit, through WebDriver. `make browsers` runs it; `make test` does not."""

import shutil
from glob import glob

import pytest
from looking import SESSION, long_session
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from support import running, session_of
from walking import Reader, long_review, walk

import toolrows

CURRENT_MATCH = """
  const [range] = CSS.highlights.get("current") ?? [];
  const box = range?.getBoundingClientRect();
  return box?.top > 0 && box.bottom < innerHeight && range.toString();
"""


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on PATH; docs/page.md says where to get it"
    return found


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = program(*glob("/usr/lib/*/webkit2gtk-4.*/MiniBrowser"), "MiniBrowser")
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program("WebKitWebDriver")))


class Visit:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def open(self, html):
        (self.folder / "page.html").write_text(html, encoding="utf-8")
        self.driver.get((self.folder / "page.html").as_uri())

    def until(self, test):
        return WebDriverWait(self.driver, 30, poll_frequency=0.05).until(lambda _: test())

    def shown(self, selector):
        """Waits for the first element that matches and can be seen."""
        find = "return [...document.querySelectorAll(arguments[0])].find((one) => one.checkVisibility())"
        return self.until(lambda: self.driver.execute_script(find, selector))

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()


@pytest.fixture(params=[firefox, webkit])
def visit(request, tmp_path):
    with request.param() as driver:
        driver.set_window_size(1280, 900)
        yield Visit(driver, tmp_path)


def test_a_page(visit):
    visit.open(toolrows.to_page(session_of(*SESSION, *long_session())))
    for selector in (".tr-worked > summary", ".tr-run > summary", "[data-call-id=edit] .tr-icon"):
        visit.shown(selector).click()
    assert "g(2" in visit.shown("[data-call-id=edit] ins").text
    visit.shown("[data-call-id=edit] .tr-option:last-child").click()
    assert "old_string" in visit.shown("[data-call-id=edit] .tr-raw").text

    for query in ("line 199", "output 58-2."):  # behind Expand, then in a packed turn
        visit.press("/")
        visit.press(query)
        visit.until(lambda query=query: visit.driver.execute_script(CURRENT_MATCH) == query)
        visit.until(lambda: visit.shown("#found").text == "1 of 1")
        visit.press(Keys.ESCAPE)
    visit.press("n")
    assert "output 60-4." in visit.shown("[data-call-id=c60-4] .tr-card").text

    visit.shown("#contents [href='#t2']").click()
    visit.until(lambda: visit.driver.execute_script("return Math.abs(t2.getBoundingClientRect().top - 72) < 5"))
    visit.shown("#tabs [href='#changes']").click()
    assert visit.shown("#changes ins").text == "rewritten"
    visit.driver.back()
    visit.shown("#t2")


@pytest.mark.parametrize("width", [1280, 500])
def test_a_random_walk(visit, tmp_path, width):
    agent, transcript = long_review(), tmp_path / "s1.jsonl"
    transcript.write_text(agent.transcript())
    visit.driver.set_window_size(width, 900)
    with running("serve", transcript) as server:
        visit.driver.get(server.wait_for("http").strip())
        walk(Reader(visit.driver.execute_script, visit.driver.refresh), agent, transcript, seed=width, steps=15)


def test_a_fragment(visit):
    waiting, done = (toolrows.row("lookup", {"q": "x"}, output, id="a") for output in (None, "the answer"))
    host = f"<main style='width: fit-content' data-theme=dark>{toolrows.to_html(waiting)}</main>"
    visit.open(f"<!doctype html><style>{toolrows.stylesheet()}</style>{host}<script>{toolrows.script()}</script>")
    visit.shown("summary").click()
    assert visit.shown(".tr-card").size["width"] > 300
    assert "srgb 0.078" in visit.shown(".tr-card").value_of_css_property("background-color")
    visit.shown(".tr-option:last-child").click()
    visit.driver.execute_script("toolrows.put(document.querySelector('main'), arguments[0])", toolrows.to_html(done))
    assert "the answer" in visit.shown(".tr-raw").text
    visit.shown(".tr-copy").click()
    visit.until(lambda: visit.shown(".tr-copy").text == "Copied")
