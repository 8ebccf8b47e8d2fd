"""Takes the README's picture from a running `consum serve`: `python docs/screenshot.py`."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("url", nargs="?", default="http://127.0.0.1:8000/")
parser.add_argument("--output", type=Path, default=Path(__file__).with_name("page.png"))
arguments = parser.parse_args()

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 1040})
    page.goto(arguments.url)
    page.get_by_label("Check a summary").check()
    page.get_by_role("button", name="Example").click()
    page.get_by_role("button", name="Check", exact=True).click()
    page.locator("#result").wait_for(timeout=300_000)
    page.mouse.move(0, 0)
    page.screenshot(path=arguments.output)
