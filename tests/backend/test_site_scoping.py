"""Walks the routes themselves, so that a new one is covered without being listed here."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from backend.urls import router
from tests.support.api_client import declared, new_id
from tests.support.service import add_model, anonymous, error_of, member, run_jobs, smear

ROUTES = [
    (method.upper(), str(route.pattern))
    for route in router.urls
    for method in route.callback.actions
    if method in route.callback.cls.http_method_names
]
PUBLIC = {"auth/sign-in/", "auth/link/"}
LISTS = [path for method, path in ROUTES if method == "GET" and path.count("/") == 1]
OF_THE_INSTALLATION = ("models/", "assays/")


def fill(admin, site, name):
    """Make one of everything at a site. Returns an id for each kind of route."""
    microscope = admin.create("microscopes/", site=site["id"], name=name)
    model = add_model(admin, name)
    admin.create("deployments/", site=site["id"], model=model["id"])
    labels = b"file,class,x,y\na.png,parasite,9,9\n"
    slide = admin.upload(site, {"a.png": smear(), "labels.csv": labels})
    run_jobs()
    [session] = admin.rows("sessions/", slide=slide["id"])
    [field] = admin.rows("fields/", slide=slide["id"])
    user = admin.create("users/", username=name, roles=[{"site": site["id"], "role": "expert"}])
    labels = b"file,class,x,y,slide\na.png,parasite,9,9,1\nb.png,parasite,9,9,2\n"
    pair = admin.upload(site, {"a.png": smear(), "b.png": smear(), "labels.csv": labels})
    run_jobs()
    training = admin.create("trainings/", assay="thick", slides=[pair["id"]], title=name)
    admin.create(f"jobs/{training['job']['id']}/cancel/")
    return {
        "trainings": training["id"],
        "tokens": admin.create("tokens/", name=name)["id"],
        "sites": site["id"],
        "users": user["id"],
        "roles": user["roles"][0]["id"],
        "jobs": field["job"],
        "microscopes": microscope["id"],
        "slides": slide["id"],
        "sessions": session["id"],
        "files": session["files"][0]["id"],
        "fields": field["id"],
        "models": model["id"],
        "analyses": field["analysis"]["id"],
    }


def address(path, id):
    return re.sub(r"<int:\w+>", "0", path.replace("<uuid:pk>", id))


@pytest.fixture
def admin(site):
    return member(site, "admin")


@pytest.fixture
def ours(admin, site):
    return fill(admin, site, "first")


def test_anonymous_users_get_nothing(installation):
    client = anonymous()
    assert len(ROUTES) > 40
    for method, path in ROUTES:
        if path not in PUBLIC:
            error_of(client.request(method, address(path, new_id())), 401)


def test_another_sites_objects_are_as_missing_as_unknown_ones(admin, ours, outsider):
    for method, path in ROUTES:
        if "<uuid:pk>" in path and not path.startswith(OF_THE_INSTALLATION):
            real = address(path, ours[path.partition("/")[0]])
            unknown = outsider.request(method, address(path, new_id()))
            assert error_of(outsider.request(method, real), 404) == error_of(unknown, 404), path
            if method == "GET":
                assert admin.get(real).status_code == 200, path


def test_lists_hold_nothing_of_another_site(admin, ours, outsider):
    for path in set(LISTS) - set(OF_THE_INSTALLATION):
        own = [row["id"] for row in admin.rows(path)]
        assert own, path
        for query in ({}, {"slide": ours["slides"]}, {"site": ours["sites"]}):
            assert not [row for row in outsider.rows(path, **query) if row["id"] in own], path


def test_another_sites_ids_in_a_body_are_not_found(ours, outsider, other_site):
    slide = outsider.add_slide(other_site)
    session = {"id": new_id(), "slide": slide["id"], "files": declared({"a.png": b"x"})}
    role = {"site": ours["sites"], "role": "admin"}
    deployment = {"model": ours["models"], "site": other_site["id"]}
    for path, body in [
        ("slides/", {**slide, "id": new_id(), "site": ours["sites"]}),
        ("sessions/", {**session, "slide": ours["slides"]}),
        ("sessions/", {**session, "microscope": ours["microscopes"]}),
        ("labels/", {"id": new_id(), "version": 1, "field": ours["fields"], "class_name": "x"}),
        ("trainings/", {"assay": "thick", "slides": [ours["slides"]], "title": "theirs"}),
        ("trainings/preview/", {"assay": "thick", "slides": [ours["slides"]]}),
        ("microscopes/", {"site": ours["sites"], "name": "theirs"}),
        ("deployments/", {**deployment, "site": ours["sites"]}),
        ("deployments/", {**deployment, "microscope": ours["microscopes"]}),
        ("users/", {"username": "new", "roles": [role]}),
        ("roles/", {**role, "user": outsider.me["id"]}),
        ("roles/", {**role, "user": ours["users"], "site": other_site["id"]}),
    ]:
        error_of(outsider.post(path, json=body), 404)


def test_colliding_ids_leak_and_overwrite_nothing(admin, ours, outsider, other_site):
    slide = outsider.upload(other_site, {"a.png": smear()})
    run_jobs()
    [field] = outsider.rows("fields/")
    [label] = admin.rows("labels/", field=ours["fields"])
    before = [admin.rows(path) for path in ("slides/", "sessions/", "labels/")]
    [file] = declared({"b.png": b""})
    session = {"id": new_id(), "slide": slide["id"], "files": [file]}
    messages = {
        error_of(outsider.post(path, json=body), 409)["message"]
        for path, body in [
            ("slides/", {**slide, "id": ours["slides"]}),
            ("sessions/", {**session, "id": ours["sessions"]}),
            ("sessions/", {**session, "files": [{**file, "id": ours["files"]}]}),
            ("labels/", {**label, "version": 2, "field": field["id"]}),
        ]
    }
    assert messages == {"This id is already used for something else. Make a new one."}
    assert [admin.rows(path) for path in ("slides/", "sessions/", "labels/")] == before
    assert len(outsider.rows("sessions/")) == 1


def test_no_list_makes_a_query_for_each_row(admin, site, ours):
    def query_counts():
        counts = {}
        for path in LISTS:
            with CaptureQueriesContext(connection) as queries:
                admin.read(path)
            counts[path] = len(queries)
        return counts

    before = query_counts()
    fill(admin, site, "second")
    assert before["slides/"] > 0
    assert query_counts() == before
