"""The docs' example, and a gateway that knows its right answer."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
POLICY = "You can return an item within 14 days. Sale items are excluded."
QUESTION = "How long do I have to return it?"
RIGHT, WRONG, INVENTED = "14 days.", "30 days.", "No limit."


def judge_by_the_figure(gateway):
    def details(text, body):
        evidence = [{"text": POLICY[:38], "span": [0, 38]}]
        claim = {"text": text, "span": [0, len(text)], "score": 0, "evidence": evidence}
        failing = {"verdict": "contradicted", "wrong": [[0, 2]]}
        return {"claims": [claim | ({"verdict": "supported"} if text == RIGHT else failing)]}

    def summarized(body):
        [text] = body.get("candidates") or [RIGHT]
        response = unchanged({"candidates": [text]})
        if text == WRONG and body["on_unsupported"] == "repair":
            edit = {"span": [0, len(text)], "before": text, "after": RIGHT}
            return response | {"summary": RIGHT, "status": "repaired", "edits": [edit]}
        return response | details(text, body) | ({} if text == RIGHT else {"status": "unsupported"})

    unchanged, gateway.summarized = gateway.summarized, summarized
    gateway.score, gateway.details = lambda metric, text, body: float(text == RIGHT), details


def write_recipes(folder):
    """Each block of the docs' page that opens with its file's name."""
    page = (ROOT / "docs" / "recipes.md").read_text()
    for code, name in re.findall(r"^```\w+\n(# (\S+\.\w+)\n.*?)^```", page, re.M | re.S):
        (folder / name).write_text(code)
