"""A real `hemolux-server serve`, with its workers, on a free loopback port.

with Server(tmp_path) as server:
    site = server.add_site("North clinic")
    user = server.add_user("technician", site)
    page.goto(server.sign_in_link(user))
    slide = server.client(user).upload(site, {"field.jpg": jpeg})
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil

from tests.support.api_client import ApiClient
from tests.support.waiting import wait_for

COMMAND = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


class Server:
    """`url` is its address, and `admin` a client signed in as the installation's admin."""

    def __init__(self, folder, *, command="serve", environment=None):
        self.data_dir = Path(folder) / "data"
        self._log_path = Path(folder) / "server.log"
        self._command = command
        self._environment = {**os.environ, **(environment or {})}
        self._clients = []

    def __enter__(self):
        try:
            self.start()
            self.admin = self.signed_in(self.printed_link)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        with self._log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*COMMAND, self._command, "--port", "0", "--data-dir", self.data_dir],
                stdout=log,
                stderr=log,
                env=self._environment,
            )
        wait_for(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.url = re.search(r"Hemolux is at (\S+)", self.log)[1]
        link = re.search(r"Sign in: (\S+)", self.log)
        self.printed_link = link and link[1]

    def stop(self):
        for client in self._clients:
            client.close()
        self.process.terminate()
        self.process.wait()
        print(self.log)  # pytest shows it when a test fails

    @property
    def log(self):
        return self._log_path.read_text()

    def child(self, argument):
        """The supervised process that has `argument`, such as a queue's name, in its command."""
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if argument in child.cmdline())

    def run(self, *arguments):
        """Run another `hemolux-server` command on this server's data folder."""
        return subprocess.run(
            [*COMMAND, *arguments, "--data-dir", self.data_dir],
            capture_output=True,
            text=True,
            env=self._environment,
        )

    def add_site(self, name):
        return self.admin.create("sites/", name=name)

    def add_user(self, username, site, role="technician"):
        roles = [{"site": site["id"], "role": role}]
        return self.admin.create("users/", username=username, roles=roles)

    def sign_in_link(self, user):
        return self.admin.create(f"users/{user['id']}/sign-in-link/")["url"]

    def client(self, user):
        return self.signed_in(self.sign_in_link(user))

    def signed_in(self, link):
        client = ApiClient(self.url)
        self._clients.append(client)
        client.sign_in_with_link(link)
        return client
