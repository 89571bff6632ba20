"""Plays a web export in headless Chromium until it quits, and prints its console.

    browse.py PAGE [GODOT'S ARGUMENTS]
    browse.py PAGE --screenshot PICTURE    holds W for a while first
"""

import functools
import http.server
import json
import pathlib
import shutil
import sys
import threading

from playwright.sync_api import sync_playwright

WALK_MS = 10_000
# More than an export has threads ready for, as on a player's machine.
CORES = "Object.defineProperty(navigator, 'hardwareConcurrency', {value: 16})"
# Without threads, Godot never frees the groups of tasks that its own physics makes.
ENGINE_LEAK = "Pages in use exist at exit in PagedAllocator: N16WorkerThreadPool5GroupE"


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        # Threads need these.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, *_):
        pass


def play(page, address, html, arguments):
    """Returns the exit code. It waits as long as that takes, so the caller sets the time limit."""
    picture = arguments[1] if arguments[:1] == ["--screenshot"] else None
    has_threads = "GODOT_THREADS_ENABLED = true" in html
    codes = []

    def crash(error):
        print(f"ERROR: {error.stack or error}", flush=True)
        codes.append(1)

    def show(message):
        if has_threads or ENGINE_LEAK not in message.text:
            print(message.text, flush=True)

    # Godot's web build crashes without its own display server.
    arguments = ["--disable-render-loop" if it == "--headless" else it for it in arguments]
    config = f'"args":{json.dumps([] if picture else arguments)},"onExit":window.exited'
    page.route(address, lambda route: route.fulfill(response=route.fetch(), body=html.replace('"args":[]', config)))
    page.expose_function("exited", lambda code: codes.append(code))
    page.add_init_script(CORES)
    page.on("console", show)
    page.on("pageerror", crash)
    page.on("crash", lambda _: codes.append(1))
    page.set_default_timeout(0)
    page.goto(address)
    # Godot's page takes its progress bar away once the game runs.
    while not codes and (not picture or page.query_selector("#status")):
        page.wait_for_timeout(200)
    if not codes:
        page.keyboard.down("w")
        page.wait_for_timeout(WALK_MS)
        page.screenshot(path=picture)
    return codes[0] if codes else 0


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    file = pathlib.Path(sys.argv[1])
    chromium = shutil.which("chromium") or sys.exit("ERROR: chromium is not on PATH")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=file.parent))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 960, "height": 540})
        address = f"http://127.0.0.1:{server.server_port}/{file.name}"
        code = play(page, address, file.read_text(encoding="utf-8"), sys.argv[2:])
        browser.close()
    sys.exit(code)


main()
