"""streamlit run docs/examples/streamlit_app.py"""

from pathlib import Path

import streamlit as st

import toolrows

session = toolrows.load(Path(__file__).parents[2] / "stories" / "demo.jsonl")
with st.chat_message("assistant"):
    for row in session.rows:
        st.html(toolrows.to_html(row, standalone=True))
