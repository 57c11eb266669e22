"""What needs real sockets: the websocket, the limit on bodies and the commands."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.api_client import ApiClient, chunks
from tests.support.drawn_smears import draw_smear
from tests.support.server import Server
from tests.support.service import OCTETS, encoded, error_of, smear
from tests.support.waiting import PATIENCE_SECONDS


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def site(server, request):
    return server.add_site(request.node.name)


@pytest.fixture
def client(server, site):
    return server.client(server.add_user(f"technician-{site['id']}", site))


def job_socket(server, client, origin=None):
    cookie = f"hemolux_login={client.cookies.get('hemolux_login', '')}"
    return connect(
        f"{server.url.replace('http', 'ws')}/ws/v1/jobs/",
        origin=origin or server.url,
        additional_headers={"Cookie": cookie},
        proxy=None,
    )


def jobs_from(socket):
    while True:
        yield from json.loads(socket.recv(PATIENCE_SECONDS))["jobs"]


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        list(jobs_from(socket))
    return closed.value.rcvd.code


def test_socket_follows_the_jobs_of_its_own_site_alone(server, site, client):
    other_site = server.add_site("Elsewhere")
    outsider = server.client(server.add_user("outsider", other_site))
    with job_socket(server, client) as ours, job_socket(server, outsider) as theirs:
        assert json.loads(ours.recv(PATIENCE_SECONDS)) == {"type": "jobs", "jobs": []}
        client.upload(site, {"a.png": smear()})
        job = next(j for j in jobs_from(ours) if j["kind"] == "analyse_field" and j["finished_at"])
        assert job == client.read(f"jobs/{job['id']}/")
        assert job["state"] == "succeeded"

        later = outsider.upload(other_site, {"notes.txt": b"x"})
        assert next(jobs_from(theirs))["slide"] == later["id"]


def test_socket_ends_with_its_login(server, client):
    with job_socket(server, client) as socket:
        socket.recv(PATIENCE_SECONDS)
        client.create("auth/sign-out/")
        assert close_code(socket) == 4401
    with job_socket(server, client) as socket:
        assert close_code(socket) == 4401


@pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "https://elsewhere.example", "null"])
def test_socket_refuses_other_origins(server, origin):
    with pytest.raises(InvalidStatus, match="403"), job_socket(server, server.admin, origin):
        pass


def test_large_body_is_refused_before_it_is_sent(server):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE_SECONDS)
    connection.request("POST", "/api/v1/slides/", headers={"Content-Length": str(10**12)})
    response = connection.getresponse()
    assert (response.status, json.load(response)["error"]["code"]) == (413, "too_large")
    connection.close()


def test_large_body_of_unstated_length_is_refused(client):
    body = (bytes(1 << 20) for _ in range(17))
    error_of(client.post("slides/", content=body, headers=OCTETS), 413)


def test_parallel_repeats_of_chunks_make_one_field(site, client):
    slide = client.add_slide(site)
    session = client.declare(slide, {"a.png": smear()}, chunk_bytes=1 << 17)
    requests = 2 * list(chunks(session["files"][0], smear(), 1 << 17))
    with ThreadPoolExecutor(6) as pool:
        answers = [
            pool.submit(client.put, p, content=c, headers=h)
            for p, c, h in sorted(requests, key=lambda r: r[0])
        ]
    assert {answer.result().status_code for answer in answers} == {200}
    assert client.finished(slide)["analysed_field_count"] == 1
    assert len(client.rows("jobs/")) == 3


def test_the_manuals_upload_example_works(server, client, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "field.jpg").write_bytes(encoded(draw_smear(0)[0], "JPEG", quality=95))
    token = client.create("tokens/", name="example")["secret"]
    environment = {"SERVER": server.url, "TOKEN": token}
    subprocess.run([sys.executable, "-c", example], cwd=tmp_path, env=environment, check=True)
    assert client.finished(client.rows("slides/")[0])["finding_count"] > 0


def test_commands_make_sites_users_and_links(server):
    site_id = server.run("add-site", "West clinic").stdout.strip()
    server.run("add-user", "reader", "--site", "West clinic", "--role", "expert")
    link = server.run("sign-in-link", "reader").stdout.split()[-1]
    assert link.startswith(f"{server.url}/sign-in#token=")
    with ApiClient(server.url) as client:
        sites = client.sign_in_with_link(link)["sites"]
    assert sites == [
        {"id": site_id, "name": "West clinic", "simulated": False, "roles": ["expert"]}
    ]

    refused = server.run("add-user", "lost", "--site", "Nowhere")
    assert "no site named Nowhere" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert "lost" not in [user["username"] for user in server.admin.rows("users/")]


def test_a_second_server_on_the_same_data_is_refused(server):
    refused = server.run("serve", "--port", "0")
    assert refused.returncode == 1
    assert f"Another server is using {server.data_dir}, at {server.url}" in refused.stderr


def test_starters_are_registered_and_the_secret_is_private(server):
    assert server.admin.rows("models/", is_starter=True, assay="thick")
    assert (server.data_dir / "secret").stat().st_mode & 0o777 == 0o600
    assert server.data_dir.stat().st_mode & 0o777 == 0o700
