"""Chromium, and tabs that remember everything that should not have happened in them."""

import json
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.waiting import PATIENCE_SECONDS

# Chromium itself must contact nobody.
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# Asking who is signed in is how the app learns that nobody is, and Chromium logs every refusal.
_SIGNED_OUT = r"/auth/me/ .* 401"


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=_QUIET) as browser,
    ):
        yield browser


class Tab:
    """A page with cookies of its own. `jobs` are the rows that its websockets have received."""

    def __init__(self, browser, origin, **context_options):
        self.origin = origin
        self.jobs = []
        self._addresses = []
        self._errors = []
        self._tolerated = [_SIGNED_OUT]
        self.page = browser.new_page(base_url=origin, **context_options)
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page.on("request", lambda request: self._addresses.append(request.url))
        self.page.on("websocket", self._listen)
        self.page.on("console", self._log)
        self.page.on("pageerror", lambda error: self._errors.append(str(error)))

    def follow_link(self, link):
        """Sign in with a one-time link, and set no password."""
        self.page.goto(link[link.index("/sign-in") :])
        self.page.get_by_role("link", name="Not now").click()

    def sign_in(self, user, password):
        self.page.get_by_label("Username").fill(user["username"])
        self.page.get_by_label("Password").fill(password)
        self.page.get_by_role("button", name="Sign in").click()

    def tolerate(self, pattern):
        """Allow console errors that a test provokes. Each reads "address message"."""
        self._tolerated.append(pattern)

    def close(self):
        """Fails on any other console error, such as a breach of the content security policy."""
        self.page.close()
        ours = (f"{self.origin}/", f"{self.origin.replace('http', 'ws')}/")
        assert [address for address in self._addresses if not address.startswith(ours)] == []
        tolerated = re.compile("|".join(self._tolerated))
        errors = [error for error in self._errors if not tolerated.search(error)]
        assert not errors, errors

    def _listen(self, socket):
        self._addresses.append(socket.url)
        socket.on("framereceived", self._receive)

    def _receive(self, frame):
        if isinstance(frame, str):
            self.jobs.extend(json.loads(frame).get("jobs", []))

    def _log(self, message):
        if message.type == "error":
            self._errors.append(f"{message.location['url']} {message.text}")
