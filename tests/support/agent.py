"""A real `hemolux-agent run`, enrolled at a test's own server, on a simulated microscope.

with Agent(tmp_path / "agent", server, site) as agent:
    slide_id = agent.capture_slide("A-1", assay="thick", fields=2)
"""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import connect

from hemolux.assays import ASSAY_NAMES
from tests.support.waiting import PATIENCE_SECONDS, wait_for

COMMAND = [sys.executable, "-m", "hardware_agent"]
ROOT = Path(__file__).parents[2]
THICK_FILM = '[simulated]\nfilm = "thick"\n'


class Agent:
    """`via` is a `BadLink` to go through, and `options` go to `run`."""

    def __init__(
        self, folder, server, site, *, name="Scope 1", config=THICK_FILM, via=None, options=()
    ):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "microscope.toml").write_text(config)
        self.microscope = server.admin.create("microscopes/", site=site["id"], name=name)
        self.options = options
        self.process = None
        self._server = server
        self._via = via
        self._log_path = self.folder / "agent.log"

    def __enter__(self):
        try:
            if not (self.folder / "enrolment.json").exists():
                self.enrol()
            self.start()
            self.wait_until_ready()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()

    def run(self, *arguments):
        """Run another `hemolux-agent` command on this agent's folder."""
        words = [*COMMAND, *map(str, arguments), "--folder", self.folder]
        return subprocess.run(words, capture_output=True, text=True, cwd=ROOT)

    def enrol(self):
        issued = self._server.admin.create(f"microscopes/{self.microscope['id']}/enrolment-code/")
        done = self.run("enrol", (self._via or self._server).url, issued["code"])
        assert done.returncode == 0, done.stderr

    def start(self):
        with self._log_path.open("w") as log:
            words = [*COMMAND, "run", "--folder", self.folder, "--port", "0", *self.options]
            self.process = subprocess.Popen(words, stdout=log, stderr=log, cwd=ROOT)
        wait_for(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.bench_url = re.search(r"its page is at (\S+)", self.log)[1]

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            print(self.log)  # pytest shows it when a test fails

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log_path.read_text()

    def as_reported(self):
        return self._server.admin.read(f"microscopes/{self.microscope['id']}/")

    def wait_until_ready(self):
        """Until it is online, and has a model for every assay."""

        def is_ready():
            row = self.as_reported()
            return row["is_online"] and set(ASSAY_NAMES) <= set(
                (row["status"] or {}).get("models", ())
            )

        wait_for(is_ready)

    def remote(self, client=None):
        return open_remote(self._server.url, client or self._server.admin, self.microscope["id"])

    def capture_slide(self, accession_number, *, assay="thick", **capture):
        """Capture a slide from the browser's socket, and return its id once the server has it."""
        with self.remote() as remote:
            remote.take_control()
            remote.do("start_slide", accession_number=accession_number, assay=assay)
            remote.do("capture", **capture)
            remote.do("finish_slide")
            slide = remote.until_status(
                lambda status: (
                    (slide := status["slide"])
                    and slide["accession_number"] == accession_number
                    and not (slide["is_open"] or slide["unsent_field_count"])
                )
            )["slide"]
        return slide["id"]


@contextmanager
def open_remote(server_url, client, microscope_id):
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    with connect(
        f"{server_url.replace('http', 'ws', 1)}/ws/v1/microscope/?id={microscope_id}",
        origin=server_url,
        additional_headers={"Cookie": cookie},
        proxy=None,
        max_queue=None,
    ) as socket:
        yield Remote(socket)


class Remote:
    """A microscope page's socket. `latest` holds the newest message of each type."""

    def __init__(self, socket):
        self.socket = socket
        self.latest = {}
        self._asked = 0

    def until(self, type, condition=lambda message: True):
        # Previews keep coming, so the deadline covers the whole wait.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (type in self.latest and condition(self.latest[type])):
            assert time.monotonic() < deadline, f"gave up at {self.latest.get(type)}"
            message = json.loads(self.socket.recv(PATIENCE_SECONDS))
            self.latest[message["type"]] = message
        return self.latest[type]

    def until_status(self, condition):
        return self.until("status", condition)

    def ask(self, type, **details):
        """Send a command without waiting for it."""
        self._asked += 1
        self.socket.send(json.dumps({"id": self._asked, "command": {"type": type, **details}}))

    def attempt(self, type, **details):
        """The command's error, which is empty if it was carried out."""
        self.ask(type, **details)
        return self.until("done", lambda done: done["id"] == self._asked)["error"]

    def do(self, type, **details):
        error = self.attempt(type, **details)
        assert not error, error

    def take_control(self):
        """Waits for the microscope to come online, and for the last controller to have gone."""
        wait_for(lambda: not self.attempt("take_control"))
