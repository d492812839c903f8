"""Patches are written as git writes them. `git apply` forgives more than other programs do, so the text is compared."""

from scripted_agents import Claude
from support import call, session_of


def patch_of(agent):
    [change] = agent.session().changes
    return change.patch


def test_a_tab_ends_a_name_that_has_spaces():
    agent = Claude({"my notes.txt": "a\n"})
    agent.edit("my notes.txt", "a", "b")
    assert "\n--- a/my notes.txt\t\n+++ b/my notes.txt\t\n" in patch_of(agent)


def test_a_new_file_starts_from_line_zero_and_a_plain_name_has_no_tab():
    agent = Claude()
    agent.write("a.txt", "a\nb\n")
    assert patch_of(agent).endswith("\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,2 @@\n+a\n+b\n")


def test_a_file_outside_the_workspace_has_no_absolute_path():
    written = call("1", "Write", {"file_path": "/etc/a", "content": "a\n"}, "File created successfully at: /etc/a")
    assert session_of(written).changes[0].patch.startswith("diff --git a/etc/a b/etc/a\n")
