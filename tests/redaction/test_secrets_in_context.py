"""Secrets that only the command, or the rest of the file, gives away."""

import re

import pytest
from scripted_agents import Claude
from support import UPDATED, call, jsonl, prompt, session_of

import toolrows
from toolrows.writers import records

OLD, NEW = "Hq72LmzPa91KdwXe", "Tz48RbnVc63JyuQs"
ENTRIES = "".join(f"  host{number}_name: db\n" for number in range(9))
MANIFEST = f"apiVersion: v1\nkind: Secret\ndata:\n{ENTRIES}  stripe: {OLD}\n  url: db\n"
EDIT = {"file_path": "/repo/s.yaml", "old_string": OLD, "new_string": NEW}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (
            "kubectl get secret pg -n db -o jsonpath='{.data}'",
            '{"conn":"«aG9zdD1kYiB1c2VyPWFwcA==»","stripe":"«c2tfeDl2MlFtTHo3»"}',
        ),
        ("kubectl get secret pg -o json | jq .data", '{\n  "smtp": "«bWFpbHB3OTkxMg==»"\n}'),
        ("kubectl get secrets pg -o go-template='{{.data}}'", "map[smtp:«bWFpbHB3OTkxMg==»]"),
        ("git ls-files && jq '.token' conf.json", "src/v2/app_main2.py\nconfig/Settings9.local.json\nnull"),
        ("kubectl get secret pg -o jsonpath='{.metadata.labels}'", '{"app":"postgres14","release":"shop-prod2"}'),
        ("kubectl get secret a -o yaml | grep -A3 '^data'", "data:\n  dsn: «cG9zdGdyZXM6Ly9hOmJAYw==»"),
        ("kubectl -n x get secret/a -o jsonpath='{.data}'", '{"a.conf":"«cG9zdGdyZXM6Ly9hOmJAYw==»"}'),
        ("grep -rn token src | cut -d: -f1", "src/auth2/login.ts\nlib/v2/Token9"),
        ("jq -r '.name' pkg.json && echo token", "my-app2x"),
        ("""git check-ignore -v a && jq 'test("token")' a""", ".gitignore:2:a.local2\t.tool/a"),
    ],
)
def test_the_command_says_what_its_output_is(command, output):
    row = toolrows.row("Bash", {"command": command}, re.sub("[«»]", "", output))
    assert row.output == re.sub("«.*?»", "[redacted]", output)


def test_no_length_switches_a_rule_off():
    log = "a line of the log\n" * 5_000
    assert OLD not in toolrows.row("Bash", {"command": "printenv DB_PASSWORD; cat log"}, f"{OLD}\n{log}").output
    assert OLD not in toolrows.row("Bash", {"command": "true\n" * 5_000 + "printenv DB_PASSWORD"}, OLD).output
    assert toolrows.row("Read", {"file_path": ".vault-token"}, OLD * 2_000).output == "[redacted]"
    many = "\n".join(f"{OLD}{number}" for number in range(100))
    assert OLD not in toolrows.row("Bash", {"command": "jq -r '.[].token' a"}, many).output


def test_an_edit_is_judged_with_the_file_that_it_recorded():
    agent = Claude({"s.yaml": MANIFEST})
    agent.edit("s.yaml", OLD, NEW)
    assert not re.search(f"{OLD}|{NEW}", toolrows.to_markdown(agent.session()))


@pytest.mark.parametrize("limit", [{}, {"limit": 14}])
@pytest.mark.parametrize("result", [(UPDATED, False), ("Permission denied", True)])
def test_an_edit_is_judged_with_what_was_read_of_its_file(limit, result):
    listing = "\n".join(f"{number}\t{line}" for number, line in enumerate(MANIFEST.splitlines(), 1))
    read = call("1", "Read", {"file_path": "/repo/s.yaml", **limit}, listing)
    assert NEW not in toolrows.to_markdown(session_of(prompt("Go"), read, call("2", "Edit", EDIT, *result)))


def test_so_are_the_lines_that_its_result_quotes():
    edit = EDIT | {"old_string": "url: db", "new_string": "url: replica"}
    quoted = f"{UPDATED}\n    13\t  stripe: {OLD}\n    14\t  url: replica"
    edited = call("1", "Edit", edit, quoted, toolUseResult={"originalFile": MANIFEST, "filePath": "/repo/s.yaml"})
    assert OLD not in session_of(prompt("Go"), edited).rows[0].output


def test_it_stays_masked_when_the_row_is_built_again():
    stream = toolrows.Stream()
    stream.feed(jsonl(prompt("Go"), call("1", "Write", {"file_path": "/repo/s.yaml", "content": MANIFEST})))
    stream.feed(jsonl(call("2", "Edit", EDIT, UPDATED), call("3", "Bash", {"command": "rm s.yaml"})))
    stream.feed(jsonl(call("4", "Bash", {"command": "env"}, f"API_TOKEN={NEW[:10]}")))
    assert NEW not in str([row.to_dict() for row in stream.session.rows])


def test_the_same_edit_of_another_kind_of_file_stays():
    agent = Claude({"s.yaml": MANIFEST.replace("Secret", "ConfigMap")})
    agent.edit("s.yaml", OLD, NEW)
    assert NEW in toolrows.to_markdown(agent.session())


@pytest.mark.parametrize("start", ["  value: ", "lue: ", ": ", ""])
def test_what_a_diff_masks_is_masked_in_the_rest_of_its_row(start):
    agent = Claude({"db.yaml": "env:\n- name: DB_PASSWORD\n  value: zebra\n- name: PORT\n"})
    agent.edit("db.yaml", f"{start}zebra\n- name: PORT", f"{start}tiger\n- name: PORTS")
    assert not re.search("zebra|tiger", records.document(agent.session()).decode())


def test_a_password_that_is_a_word_stays_in_the_path_and_in_other_settings():
    patch = "@@\n - name: DB_PASSWORD\n+  value: tiger\n+  image: tiger\n"
    row = toolrows.row("apply_patch", f"*** Begin Patch\n*** Update File: tiger.yaml\n{patch}*** End Patch", "Done!")
    assert row.path == "tiger.yaml"
    assert "value: [redacted]\n+  image: tiger" in row.arguments
