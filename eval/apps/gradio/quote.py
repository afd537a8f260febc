"""A form that writes what it was given to received.json, and offers a file made from it."""

import json
from pathlib import Path

import gradio


def quote(customer: str, fruit: str, price: float, boxes: int, note: str) -> str:
    text = Path(note).read_text(encoding="utf-8")
    received = {"customer": customer, "fruit": fruit, "price": price, "boxes": boxes, "note": text}
    Path("received.json").write_text(json.dumps(received), encoding="utf-8")
    Path("quote.txt").write_text(f"{customer} pays {price * boxes:.2f} for {fruit}. {text}", encoding="utf-8")
    return "quote.txt"


inputs = [
    gradio.Textbox(label="Customer"),
    gradio.Dropdown(["Apple", "Mango", "Mangosteen", "Pear"], label="Fruit"),
    gradio.Number(1000, label="Price"),
    gradio.Slider(1, 20, value=2, step=1, label="Boxes"),
    gradio.File(label="Delivery note"),
]
form = gradio.Interface(quote, inputs, gradio.File(label="Quote"), flagging_mode="never")
form.launch(server_name="127.0.0.1", server_port=int("{{port}}"))
