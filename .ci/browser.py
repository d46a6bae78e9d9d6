"""Drives the built site in Chromium, with real clicks and keys. It is served from this machine alone."""

import functools
import json
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

# The canvas has no elements, so the worker is asked where its widgets are.
LISTENER = """
window.heard = [];
window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data }) => {
      if (data.kind == "described") window.described(data.value);
      if (data.kind == "worked") heard.push(data.value);
    });
    window.describe = () => new Promise((resolve) => ((window.described = resolve), this.postMessage({ kind: "describe" })));
  }
};
"""
PATIENCE_S = 120


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class Weft:
    def __init__(self, page: Page, address: str) -> None:
        self.page, self.address = page, address
        self.widgets: list[dict[str, Any]] = []
        self.faults: list[str] = []
        self.requests: list[tuple[str, str]] = []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda request: self.requests.append((request.method, request.url)))

    def visit(self, query: str = "") -> None:
        self.page.goto(self.address + query)
        self.page.wait_for_function("() => document.querySelector('#note progress').hidden", timeout=PATIENCE_S * 1000)
        self.settle()

    def note(self) -> str:
        return self.page.locator("#note span").text_content() or ""

    def settle(self) -> None:
        started, quiet = time.monotonic(), 0
        while quiet < 3:
            assert time.monotonic() < started + PATIENCE_S, "the page hangs"
            self.page.wait_for_timeout(60)
            state = self.page.evaluate("() => Promise.race([describe(), new Promise((end) => setTimeout(end, 1000))])")
            assert state or "Working" in self.note(), self.note()
            quiet = quiet + 1 if state and not state["isBusy"] and not state["isFrameDue"] else 0
            self.widgets = state["widgets"] if state else []
        assert not self.faults, self.faults

    def shows(self, text: str) -> bool:
        return any(text in widget["text"] for widget in self.widgets)

    def expect(self, text: str) -> None:
        assert self.shows(text), f"no {text!r} in {json.dumps([widget['text'] for widget in self.widgets], ensure_ascii=False)}"

    def point(self, label: str, x: float = 0.5, y: float = 0.5) -> tuple[float, float]:
        """In the leftmost widget with this label or, if there is none, with one that starts so."""
        self.expect(label)
        found = [it for it in self.widgets if it["text"] == label] or [it for it in self.widgets if it["text"].startswith(label)]
        left, top, right, bottom = min(it["rect"] for it in found)
        return left + x * (right - left), top + y * (bottom - top)

    def click(self, label: str, x: float = 0.5, y: float = 0.5) -> None:
        self.page.mouse.move(*self.point(label, x, y))
        self.page.wait_for_timeout(50)
        self.page.mouse.click(*self.point(label, x, y))
        self.settle()

    def press(self, key: str) -> None:
        self.page.keyboard.press(key)
        self.settle()

    def type(self, text: str) -> None:
        self.page.keyboard.type(text)
        self.settle()

    def drop(self, *paths: Path) -> None:
        session, data = self.page.context.new_cdp_session(self.page), {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 400, "data": data})


@contextmanager
def opened(site: Path, *flags: str) -> Iterator[Weft]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader", *flags])
        page = chromium.new_context(viewport={"width": 1366, "height": 700}).new_page()
        page.add_init_script(LISTENER)
        try:
            yield Weft(page, f"http://127.0.0.1:{server.server_port}/")
        finally:
            chromium.close()
            server.shutdown()
