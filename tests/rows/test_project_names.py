"""The project's name in the line under a session's title."""

import pytest

import toolrows


@pytest.mark.parametrize(
    ("workspace", "name"),
    [
        ("/home/ann/shop", "shop"),
        ("/home/ann/shop/.worktrees/1", "shop/1"),
        ("/home/ann/shop/.claude/worktrees/fix-login/", "shop/fix-login"),
        ("/srv/shop-worktrees/2", "shop/2"),
        ("C:\\code\\shop\\.worktrees\\1", "shop/1"),
        ("/home/ann/.codex/worktrees/a1b2/shop", "shop"),
        ("/home/ann/.tool/worktrees/1", "worktrees/1"),
    ],
)
def test_a_worktree_is_named_with_its_project(workspace, name):
    session = toolrows.load([{"type": "user", "cwd": workspace, "message": {"role": "user", "content": "hello"}}])
    assert f"Claude Code · {name} · 1 turn" in toolrows.to_markdown(session)
