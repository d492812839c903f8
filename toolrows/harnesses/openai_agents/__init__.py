"""The OpenAI Agents SDK: a run's events, items and result. Its stored form is the Responses API's own."""

from toolrows.harnesses.harness import Harness, deferred

HARNESS = Harness(
    name="openai-agents",
    label="OpenAI Agents SDK",
    tools=deferred("openai_agents.tools", "TABLE"),
    borrows_tools=True,
    packages=("agents",),
    sdk=deferred("openai_agents.sdk", "SDK"),
)
