"""Asks every route and socket for what a blind reader must not be told."""

from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from backend.gateway import routing
from tests.support.api_client import new_id
from tests.support.routes import UUID, routes_of

OF_THE_READER = ("auth/", "readings/", "questions/")
HIDDEN_LISTS = ("slides", "fields", "findings", "labels", "jobs", "microscopes")
SILENCE_SECONDS = 2


def start_blind_reading(client, site, assay="thick"):
    sample = client.create("samples/", site=site["id"], assay=assay, size=10)
    return client.create(f"samples/{sample['id']}/read/")


def open_socket(client, server_url, address):
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    url = server_url.replace("http", "ws", 1) + address
    return connect(url, origin=server_url, additional_headers={"Cookie": cookie}, proxy=None)


def assert_blind(client, sighted, server_url=None):
    """`sighted` sees the same site. Sockets are tried only on a real server."""
    [slide, *_] = sighted.rows("slides/")
    known = {"slide": slide["id"], "site": slide["site"], "assay": slide["assay"]}
    routes = routes_of(sighted.read("schema/", format="json"))
    ids = _ids_by_list(sighted, routes, known)
    assert ids["findings"]
    hidden = {id for name in HIDDEN_LISTS for id in ids[name]}

    for route in routes:
        if not route.path.startswith(OF_THE_READER):
            [id, *_] = ids.get(route.path.partition("/")[0]) or [new_id()]
            response = client.request(route.method, route.address(id), params=route.query(known))
            assert response.is_client_error, route
            # A route for microscopes turns every user away alike.
            if response.json()["error"]["code"] != "blind_reading":
                theirs = sighted.request(route.method, response.request.url)
                assert response.content == theirs.content, route
                assert response.status_code in (400, 401, 403), route

    reading = client.read(f"readings/{client.read('auth/me/')['blind_reading']}/")
    own = {"readings": reading["id"], "questions": reading["questions"][0]["id"], "auth": ""}
    for route in routes:
        if route.method == "GET" and route.path.startswith(OF_THE_READER):
            response = client.get(route.address(own[route.path.partition("/")[0]]))
            _assert_free_of(hidden, f"{response.headers} {response.text}", route)
    assert {key for each in reading["questions"] for key in each} == {"id", "answer", "is_final"}

    if server_url:
        [microscope, *_] = ids["microscopes"] or [new_id()]
        query = f"?slide={slide['id']}&since=0&id={microscope}"
        assert slide["thumbnail_field"] in _first_message(
            sighted, server_url, f"/ws/v1/labels/{query}"
        )
        for path in routing._ROUTES:
            _assert_free_of(hidden, _first_message(client, server_url, path + query), path)


def _ids_by_list(client, routes, known):
    ids = {}
    for route in routes:
        if route.method == "GET" and route.path.count("/") == 1:
            response = client.get(route.path, params=route.query(known))
            if response.is_success and "json" in response.headers["Content-Type"]:
                rows = response.json()
                rows = rows.get("results", ()) if isinstance(rows, dict) else rows
                ids[route.path.rstrip("/")] = [str(row["id"]) for row in rows if "id" in row]
    return ids


def _first_message(client, server_url, address):
    with (
        suppress(WebSocketException, TimeoutError),
        open_socket(client, server_url, address) as socket,
    ):
        return str(socket.recv(SILENCE_SECONDS if client.read("auth/me/")["blind_reading"] else 60))
    return ""


def _assert_free_of(hidden, text, where):
    assert not hidden.intersection(UUID.findall(text)), where
