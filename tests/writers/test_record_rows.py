import json

import pytest
from support import call, jsonl, run


@pytest.mark.parametrize("command", ["show --expand", "export -o - --format md"])
def test_what_a_record_row_has_no_room_for_is_still_shown(command):
    url = "https://example.com/" + "x" * 60
    issues = [{"title": "Crash", "status": {"name": "Done"}, "url": url, "owner": {"login": "ada"}}]
    transcript = jsonl(call("a", "lookup", {}, json.dumps(issues)))
    text = run(*command.split(), "-", stdin=transcript, env={"COLUMNS": "200"}).stdout
    assert [part for part in ("Done", url, "ada") if part not in text] == []
