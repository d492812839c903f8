"""A tool of your own MCP server, with its own title, card and brand."""

import json

import rich

import toolrows


def deployment(arguments, output):
    try:
        result = json.loads(output or "")
    except ValueError:
        return None  # still running, or failed: the usual card will do
    if "links" not in result:
        return None
    return {"service": arguments["service"], "status": result["status"], "url": result["links"]["live"]}


toolrows.register("deploy", server="shipit", brand="ShipIt", title="Deploy {service}", icon="send", view=deployment)

answer = {"status": "succeeded", "links": {"live": "https://api.example.com"}, "trace": ["…"]}
row = toolrows.row("mcp__shipit__deploy", {"service": "api"}, answer, duration_ms=8200)
rich.print(row)
print(toolrows.to_markdown(row))
print(toolrows.to_markdown(toolrows.row("mcp__shipit__deploy", {"service": "web"}, "Quota exceeded", is_error=True)))
