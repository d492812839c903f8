"""The list of sessions in `toolrows browse`."""

import os

import pytest
from piloting import browsing, piloted
from support import call, jsonl, prompt, reply


@pytest.fixture
def project(home, tmp_path, monkeypatch):
    """Two sessions here, and one in another project."""
    here, folder = tmp_path / "shop", home / ".claude" / "projects" / "any"
    (here / ".git").mkdir(parents=True)
    folder.mkdir(parents=True)
    monkeypatch.chdir(here)
    for age, (title, cwd) in enumerate(
        (("Sort the cart", here), ("Fix the login", here), ("Write a poem", "/elsewhere"))
    ):
        records = [
            prompt(title),
            *call("1", "Bash", {"command": f"deploy-{age}"}, "Exit code 1\nboom", True),
            reply("done"),
        ]
        path = folder / f"{age}.jsonl"
        path.write_text(jsonl([{**record, "cwd": str(cwd), "sessionId": str(age)} for record in records]))
        os.utime(path, (1e9 - age, 1e9 - age))
    return folder


@pytest.mark.parametrize("size", [(80, 24), (160, 40)])
@piloted
async def test_typing_filters_and_the_verdict_follows_the_cursor(project, size):
    async with browsing(size=size, until="deploy-0") as user:
        await user.sees("Fix the login")
        assert "poem" not in user.screen
        await user.press("down")
        await user.sees("deploy-1")
        await user.press(*"CART sort")
        await user.sees("1 of 2 sessions")
        await user.sees("deploy-0")
        assert "login" not in user.screen
        await user.press("enter")
        await user.sees("turn 1 of 1")
        assert "┃ Sort the cart" in user.screen
        await user.press("q")
        assert user.typed == "CART sort"


@piloted
async def test_all_projects_are_one_key_away(project):
    async with browsing(until="2 sessions") as user:
        await user.press("tab")
        await user.sees("Write a poem")
        await user.press(*"elsewhere")
        await user.sees("deploy-2")
        await user.press("z")
        await user.sees("No session matches.")
        await user.press("enter", "escape")
        await user.sees("Sort the cart")


@piloted
async def test_a_folder_lists_what_is_in_it(project):
    async with browsing(project, until="3 sessions") as user:
        assert "project" not in user.screen


@piloted
async def test_a_session_that_is_gone_says_so_and_the_list_goes_on(project):
    async with browsing(until="deploy-0") as user:
        await user.sees("Fix the login")
        (project / "1.jsonl").unlink()
        await user.press("down", "enter")
        await user.sees("q back")
        await user.until(lambda: "1.jsonl:nosuchfile" in "".join(user.screen.split()))  # it may wrap anywhere
        await user.press("q", "up")
        await user.sees("deploy-0")
