"""Starting and stopping `hemolux-server`."""

import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tests.support.server import COMMAND, Server
from tests.support.waiting import wait_for


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_serve_restarts_its_children_and_stops_cleanly(tmp_path):
    with Server(tmp_path) as server:
        assert not server.admin.read("auth/me/")["has_password"]
        server.admin.create("auth/password/", new_password="giemsa at ten percent")
        secret = (server.data_dir / "secret").read_text()
        [listener] = psutil.Process(server.process.pid).net_connections()
        assert listener.laddr.ip == "127.0.0.1"

        server.child("backend.serving.web").kill()
        wait_for(lambda: "Restarting" in server.log)
        assert server.admin.read("auth/me/")["username"] == "admin"

        children = psutil.Process(server.process.pid).children(recursive=True)
        assert len(children) == 3
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        assert all(map(is_gone, children))
        assert "Traceback" not in server.log

        server.start()
        assert server.printed_link is None
        assert (server.data_dir / "secret").read_text() == secret
    assert server.process.returncode == 0


def test_demo_is_made_once_and_leaves_no_orphan_even_when_killed(tmp_path):
    with Server(tmp_path, command="demo") as server:
        slides = [slide["id"] for slide in server.admin.rows("slides/")]
        server.admin.create("auth/password/", new_password="giemsa at ten percent")
        first_link = server.printed_link.partition("#")[2]
        children = psutil.Process(server.process.pid).children()
        server.process.kill()
        wait_for(lambda: all(map(is_gone, children)))

        server.start()
        assert server.printed_link.partition("#")[2] not in ("", first_link)
        again = server.signed_in(server.printed_link).rows("slides/")
        assert [slide["id"] for slide in again] == slides != []


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["help"], ["spectacular"], ["demo", "--help"], ["sign-in-link", "admin"]],
    ids=" ".join,
)
def test_only_a_server_creates_the_data_folder(tmp_path, arguments):
    command = [*COMMAND, *arguments, "--data-dir", tmp_path / "data"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout or "No server has run" in result.stderr
    assert not (tmp_path / "data").exists()


def test_a_taken_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [*COMMAND, "serve", "--port", port, "--data-dir", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert f"port {port}: another program is using it" in result.stderr


def test_a_missing_extra_is_explained():
    without_packages = [sys.executable, "-S", *COMMAND[1:], "serve"]
    result = subprocess.run(without_packages, capture_output=True, text=True)
    assert result.returncode == 1
    assert "pip install 'hemolux[server]'" in result.stderr


def test_a_command_on_the_wrong_folder_is_explained(tmp_path):
    command = [*COMMAND, "sign-in-link", "admin", "--data-dir", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert f"No server has run in {tmp_path}" in result.stderr
