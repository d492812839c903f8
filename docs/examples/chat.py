"""A chat page whose rows update as an agent works. Needs `pip install fastapi uvicorn`.

python docs/examples/chat.py
"""

import asyncio
import json
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response, StreamingResponse

import toolrows

app = FastAPI()
PAGE = """<!doctype html><html lang="en"><title>Chat</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="/rows.css"><main></main><script src="/rows.js"></script>"""
LISTEN = """
const events = new EventSource("/events");
events.addEventListener("end", () => events.close());
events.onmessage = (event) => toolrows.put(document.querySelector("main"), JSON.parse(event.data));
"""


async def agent():
    """Stands in for your agent's stdout, or for a model API's response body."""
    for line in (Path(__file__).parents[2] / "stories" / "demo.jsonl").read_bytes().splitlines(keepends=True):
        await asyncio.sleep(0.1)
        yield line


def event(items):
    return f"data: {json.dumps(toolrows.to_html(items))}\n\n"


async def updates():
    stream = toolrows.Stream()
    async for chunk in agent():
        if changed := stream.feed(chunk):
            yield event(changed)
    yield event(stream.close())  # calls that are still waiting stop spinning
    yield "event: end\ndata:\n\n"


@app.get("/")
def page():
    return HTMLResponse(PAGE, headers={"Content-Security-Policy": "default-src 'self'; img-src data:"})


@app.get("/rows.css")
def stylesheet():
    return Response(toolrows.stylesheet(), media_type="text/css")


@app.get("/rows.js")
def script():
    return Response(toolrows.script() + LISTEN, media_type="text/javascript")


@app.get("/events")
def events():
    return StreamingResponse(updates(), media_type="text/event-stream")


if __name__ == "__main__":
    uvicorn.run(app)
