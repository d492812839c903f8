"""python docs/examples/gradio_app.py"""

from pathlib import Path

import gradio as gr

import toolrows

session = toolrows.load(Path(__file__).parents[2] / "stories" / "demo.jsonl")
with gr.Blocks() as demo:
    gr.HTML(toolrows.to_html(session.rows, standalone=True))
demo.launch()
