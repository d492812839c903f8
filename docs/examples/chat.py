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
<link rel="stylesheet" href="/rows.css"><main></main><script src="/rows.js"></script>"""
SWAP = """
const events = new EventSource("/events");
events.addEventListener("end", () => events.close());
events.onmessage = (event) => {
  const { key, html } = JSON.parse(event.data);
  const main = document.querySelector("main");
  const slot = document.getElementById(key) ?? main.appendChild(document.createElement("div"));
  Object.assign(slot, { id: key, innerHTML: html });
};
"""


async def agent():
    """Stands in for your agent's stdout, or for a model API's response body."""
    for line in (Path(__file__).parents[2] / "stories" / "demo.jsonl").read_bytes().splitlines(keepends=True):
        await asyncio.sleep(0.1)
        yield line


async def updates():
    stream = toolrows.Stream()
    async for chunk in agent():
        for item in stream.feed(chunk):
            yield f"data: {json.dumps({'key': item.key, 'html': toolrows.to_html(item)})}\n\n"
    yield "event: end\ndata:\n\n"


@app.get("/")
def page():
    return HTMLResponse(PAGE, headers={"Content-Security-Policy": "default-src 'self'; img-src data:"})


@app.get("/rows.css")
def stylesheet():
    return Response(toolrows.stylesheet(), media_type="text/css")


@app.get("/rows.js")
def script():
    return Response(toolrows.script() + SWAP, media_type="text/javascript")


@app.get("/events")
def events():
    return StreamingResponse(updates(), media_type="text/event-stream")


if __name__ == "__main__":
    uvicorn.run(app)
