"""Plays a web export in headless Chromium, and prints its console.

    browse.py FOLDER --until TEXT             waits for the game to print TEXT
    browse.py FOLDER --walk SECONDS PICTURE   holds W for that long, and takes a screenshot
"""

import argparse
import functools
import http.server
import shutil
import sys
import threading
import time

from playwright.sync_api import sync_playwright

PATIENCE = 600


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def play(page, address, options):
    lines = []

    def show(line):
        lines.append(line)
        print(line, flush=True)

    def wait(is_done):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            if time.monotonic() > deadline or any(it.startswith("ERROR: page") for it in lines):
                sys.exit("ERROR: the game did not get that far")
            page.wait_for_timeout(500)

    page.on("console", lambda message: show(message.text))
    page.on("pageerror", lambda error: show(f"ERROR: page: {error.stack or error}"))
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(address)
    if options.until:
        wait(lambda: any(options.until in line for line in lines))
        return
    # Godot's page takes its progress bar away once the game runs.
    wait(lambda: not page.query_selector("#status"))
    page.keyboard.down("w")
    page.wait_for_timeout(float(options.walk[0]) * 1000)
    page.screenshot(path=options.walk[1])


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--until")
    goal.add_argument("--walk", nargs=2)
    options = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("ERROR: chromium is not on PATH")
    handler = functools.partial(QuietHandler, directory=options.folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 960, "height": 540})
        play(page, f"http://127.0.0.1:{server.server_port}/index.html", options)
        browser.close()


main()
