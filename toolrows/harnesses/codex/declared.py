"""The records that Codex declares and that add nothing to the conversation."""

QUIET_RECORDS = frozenset(
    "inter_agent_communication_metadata realtime_item retained_context security_risk_score world_state".split()
)
QUIET_ITEMS = frozenset(
    (
        "additional_tools compaction compaction_summary compaction_trigger configuration_update context_compaction"
        " ghost_snapshot"
    ).split()
)
# Events that have a `text` or a `message` which another record holds too, or which is only about the connection.
QUIET_EVENTS = frozenset(
    "agent_reasoning agent_reasoning_raw_content background_event stream_error undo_completed undo_started".split()
)
