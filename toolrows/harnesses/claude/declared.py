"""The records that Claude Code declares and that hold no conversation. Any other is worth a warning."""

QUIET_RECORDS = frozenset(
    (
        # Session files
        "agent-color agent-name agent-setting atis-latch attribution-snapshot bridge-session content-replacement"
        " data-flow-incomplete declined-call ended-by-model fork-context-ref host-row last-prompt memory-mode mode"
        " permission-mode pr-link speculation-accept tag tools-used worktree-state"
        # The stream
        " auth_status control_cancel_request control_request control_response conversation_reset keep_alive"
        " prompt_suggestion rate_limit_event tool_progress tool_use_summary"
    ).split()
)
QUIET_PREFIXES = ("api-request", "auto-mode-classifier", "file-history", "marble-origami")

# Subtypes of `system` whose `content` the user was shown, and those whose `content` adds nothing.
SHOWN_SUBTYPES = frozenset(
    (
        "away_summary informational local_command_output model_refusal_fallback model_refusal_no_fallback"
        " scheduled_task_fire"
    ).split()
)
QUIET_SUBTYPES = frozenset(
    "api_error bridge_status file_snapshot microcompact_boundary permission_retry stop_hook_summary thinking".split()
)
