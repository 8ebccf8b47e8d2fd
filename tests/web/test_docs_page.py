"""/docs, and the README's screenshot."""

import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect


def test_every_route_with_a_body_answers_its_example_under_a_path_prefix(server, tab):
    def strip_prefix(route):
        prefix, path = route.request.url.removeprefix(server.url).partition("/tools/")[::2]
        return route.abort() if prefix else route.continue_(url=f"{server.url}/{path}")

    tab.route("**/*", strip_prefix)
    tab.goto(f"{server.url}/tools/docs")
    described = server.http.get("/openapi.json").json()["paths"]
    paths = [path for path, methods in described.items() if "post" in methods]
    assert {"/summarize", "/score", "/extract"} <= set(paths)
    for path in paths:
        route = tab.locator(".opblock", has=tab.locator(f'[data-path="{path}"]'))
        route.locator(".opblock-summary-control").click()
        route.get_by_role("button", name="Try it out").click()
        route.get_by_role("button", name="Execute").click()
        answer = route.locator(".live-responses-table .response")
        expect(answer.locator(".response-col_status")).to_have_text("200")
        expect(answer).not_to_contain_text("event: error")
        route.locator(".opblock-summary-control").click()  # Open routes slow each later step.


def test_the_screenshot_can_be_taken(server, browser, tmp_path):
    script, picture = Path(__file__).parents[2] / "docs" / "screenshot.py", tmp_path / "page.png"
    subprocess.run([sys.executable, script, server.url, "--output", picture], check=True)
    assert picture.read_bytes().startswith(b"\x89PNG")
