"""Pages and Markdown hold no home folder, author's address, chosen text or unseen line."""

import pickle
import re
import zlib
from base64 import b64decode

import pytest
from scripted_agents import Claude
from support import call, jsonl, prompt, records, reply, run, session_of

import toolrows

HOME = "/Users/ann.lee"
LOG = "commit 1a2b3c4d\nAuthor: Ann Lee <ann@corp.test>\n\n    Round totals"


def whole(page):
    """With what its packs hold."""
    packs = re.findall(r'application/zlib"[^>]*>([^<]+)<', page)
    return page + "".join(zlib.decompress(b64decode(pack)).decode() for pack in packs)


def shown(output, command="make", workspace=f"{HOME}/shop"):
    session = session_of(prompt("Go", cwd=workspace), call("1", "Bash", {"command": command}, output))
    return toolrows.to_markdown(session)


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "projects" / "-Users-ann-lee-shop"
    folder.mkdir(parents=True)
    text = jsonl(
        prompt(f"Tell ann@corp.test about {HOME}/plan.md on Zeus"),
        call("1", "Bash", {"command": "git log -1"}, LOG),
        call("2", "Write", {"file_path": f"{HOME}/notes.md", "content": f"see {HOME}/plan.md\n"}, "File created"),
        call("3", "Bash", {"command": f"pytest {HOME}/other"}, f"Error: no {HOME}/other on zeus", is_error=True),
        reply("Done."),
    )
    (folder / "s1.jsonl").write_text(text.replace('"/repo"', f'"{HOME}/shop"'))
    return folder / "s1.jsonl"


@pytest.mark.parametrize("command", ["export -o - --format html", "export -o - --format md", "summary --format md"])
def test_what_is_made_for_sharing_names_nobody(command, source):
    text = whole(run(*command.split(), source).stdout)
    assert "~/plan.md" in text
    assert not re.search(r"ann\.lee|ann@", text)
    assert f"{HOME}/plan.md" in whole(run(*command.split(), source, "--no-redact").stdout)


@pytest.mark.parametrize("command", ["export -o - --format json", "calls --json", "show --full", "summary --json"])
def test_records_and_the_terminal_keep_real_paths(command, source):
    assert f"{HOME}/other" in run(*command.split(), source).stdout


def test_the_library_follows_how_the_session_was_loaded(source):
    session = toolrows.load(source)
    assert HOME not in whole(toolrows.to_page(session)) + toolrows.to_markdown(session)
    assert HOME not in toolrows.to_markdown(pickle.loads(pickle.dumps(session)))
    assert HOME in toolrows.to_html(session.rows)
    assert HOME in toolrows.to_markdown(toolrows.load(source, redact=False))


@pytest.mark.parametrize("above", [0, 1])
def test_a_site_and_a_table_do_not_name_the_project_folder(above, source, tmp_path):
    run("export", source.parents[above], "-o", tmp_path / "site")
    texts = [whole(page.read_text()) for page in (tmp_path / "site").iterdir()]
    assert "~-shop" in (tmp_path / "site" / "index.html").read_text()
    assert not re.search("ann.lee", "".join(texts) + run("summary", source.parents[above], "--format", "md").stdout)


def test_links_to_an_editor_keep_real_paths(source):
    page = whole(run("export", source, "-o", "-", "--editor", "vscode").stdout)
    assert f"vscode://file{HOME}/notes.md" in page
    assert f"open:{HOME}/notes.md" in whole(toolrows.to_page(toolrows.load(source), file_link="open:{}".format))


@pytest.mark.parametrize(
    ("workspace", "text", "expected"),
    [
        (HOME, f"in {HOME}. PATH=/bin:{HOME}/bin -I{HOME}/inc", "in ~. PATH=/bin:~/bin -I~/inc"),
        (HOME, r"a\n\/Users\/ann.lee\/b %2FUsers%2Fann.lee%2Fb", r"a\n~\/b ~%2Fb"),
        (HOME, f"{HOME}/.claude/projects/-Users-ann-lee-shop/x", "~/.claude/projects/~-shop/x"),
        (HOME, f"--- a{HOME}/x and web:/home/ann.lee/x", "--- a/~/x and web:/home/[redacted]/x"),
        (HOME, "/Users/ann.leeds /Users/ann.lee-2 /Users/bob/x /users/ann.lee", None),
        ("/home/dev/a", "my-home-dev /home/dev2 /home/runner/work", None),
        (r"C:\Users\Ann Lee\shop", r"C:\Users\Ann Lee\a c:\\users\\ann lee\\a C:/Users/Ann%20Lee/a", r"~\a ~\\a ~/a"),
        (r"C:\Users\Ann\shop", r"/c/Users/Ann/a /mnt/c/Users/Ann/a p\C--Users-Ann-shop", r"~/a ~/a p\~-shop"),
        ("/home/josé/a", r"/home/josé/b /home/jos\u00e9/b /home/jos%C3%A9/b", "~/b ~/b ~/b"),
        ("/srv/app", "/home/kim/.cache/a /home/kim/b src/home/page/x", "~/.cache/a ~/b src/home/page/x"),
    ],
)
def test_each_spelling_of_the_home(workspace, text, expected):
    assert f"\n{expected or text}\n" in shown(text, workspace=workspace)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git log --graph", "| Author: Ann <ann@corp.test>"),
        ("git show --format=fuller", "Commit:     Ann <Ann@Corp.test>"),
        ("git log", "    Signed-off-by: Ann <ann@corp.test>"),
        ("git cat-file -p HEAD", "committer Ann <ann@corp.test> 1700000000 +0000"),
        ("git blame -e a.py", "^1a2b3c4 (<ann@corp.test> 2026-01-01 1) x"),
        ("git log --format='%h %ae'", "1a2b3c4 ann@corp.test"),
        ("git shortlog -se", "    12\tAnn <ann@corp.test>"),
        ("git config user.email", "ann@corp.test"),
        ("git config -l", "user.email=ann@corp.test"),
        ("cat 1.patch", "From 1a2b3c4 Mon Sep 17 00:00:00 2001\nFrom: Ann <ann@corp.test>"),
    ],
)
def test_only_the_addresses_that_git_gives_are_masked(command, output):
    fixture = '+    sign("Author: T <test@example.com>", "joann@corp.test")'
    text = shown(f"{output}\n{fixture}\n+ mailto:ann@corp.test", command)
    assert not re.search(r"(?i)\bann@", text)
    assert fixture in text


def test_a_rewritten_line_leaves_its_file_exact():
    agent = Claude({"run.sh": "cd /\nmake\n"})
    agent.edit("run.sh", "cd /\n", f"cd {HOME}/lib\n")
    text = toolrows.to_markdown(session_of(prompt("Go", cwd="/repo"), reply(f"See {HOME}/.zshrc"), *agent.records))
    assert "+cd ~/lib" in text
    assert "exact" not in text


@pytest.mark.parametrize(
    "command", ["export -o -", "export -o - --format json", "calls --json", "summary --full", "list", "search plan"]
)
def test_a_chosen_text_is_masked_everywhere(command, source):
    assert "zeus" in whole(run(*command.split(), source).stdout).lower()
    assert "zeus" not in whole(run(*command.split(), source, "--hide", "ZEUS", "--hide", "other").stdout).lower()


def test_a_chosen_text_in_a_short_field_a_key_or_a_saved_session(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_text(jsonl(prompt("Ted"), call("1", "lookup", {"ted": "Ted"}, "PASSWORD=hunter22")))
    run("export", path, "-o", tmp_path / "saved.json")
    for source in (path, tmp_path / "saved.json"):
        (record,) = records("calls", source, "--hide", "ted")
        assert (record["arguments"], record["output"]) == ({"[redacted]": "[redacted]"}, "PASSWORD=[redacted]")
    assert toolrows.load(path, hide=["ted"]).title == "[redacted]"
    run("calls", path, "--hide", " ", status=2)
    run("calls", path, "--hide", "ted", "--no-redact", status=2)


def test_a_row_and_a_stream_hide_a_chosen_text():
    assert toolrows.row("Bash", {"command": "ssh zeus"}, "", hide=["Zeus"]).title == "ssh [redacted]"
    [row] = toolrows.Stream(hide=["Zeus"]).call("1", "Bash", {"command": "ssh zeus"})
    assert row.title == "ssh [redacted]"


@pytest.mark.parametrize("part", ["corp", "ann", "lee"])
def test_a_chosen_text_does_not_leave_the_rest_of_an_address_or_a_home(part, source):
    text = run("export", source, "-o", "-", "--format", "md", "--hide", part).stdout
    assert not re.search("@|Users", text.replace("@@", ""))


def test_text_from_elsewhere_is_masked_as_the_session_was(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_text(jsonl(prompt("Go"), call("1", "Bash", {"command": "env"}, "API_TOKEN=Zq7xK2mP9vL4nR8t")))
    concealer = toolrows.load(path, hide=["zeus"]).concealer
    assert concealer.masked(("use Zq7xK2mP9vL4nR8t", "on Zeus")) == ("use [redacted]", "on [redacted]")


def test_a_page_opens_only_the_context_that_a_row_shows():
    agent = Claude({"a.py": "".join(f"line_{number}\n" for number in range(1, 61))})
    agent.run("sed -n 20,36p a.py", "".join(f"line_{number}\n" for number in range(20, 37)))
    agent.edit("a.py", "line_30\n", "thirty\n")
    page = whole(toolrows.to_page(session_of(*agent.records)))
    assert re.findall(r"\d+ lines (?:above|below)", page) == ["7 lines above", "3 lines below"]
    assert not re.search("line_19|line_37", page)
