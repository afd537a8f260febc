"""Four of Streamlit's widgets. Each run writes what the server received from them to order.json."""

import json
from pathlib import Path

import streamlit as st

name: str = st.text_input("Name")
boxes: int = st.slider("Boxes", 0, 10, 2)
fruit: str = st.selectbox("Fruit", ["Apple", "Mango", "Pear"])
upload = st.file_uploader("Delivery note")
note: str = upload.getvalue().decode() if upload else ""

st.text(f"{name} orders {boxes} of {fruit}. {note}")
Path("order.json").write_text(json.dumps({"name": name, "boxes": boxes, "fruit": fruit, "note": note}))
