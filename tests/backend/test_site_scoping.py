"""Follows the OpenAPI schema, so that a new route is covered without being listed here."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator

from backend.accounts.access import ScopedViewSet
from tests.support.api_client import declared, new_id
from tests.support.blind import start_blind_reading
from tests.support.routes import UUID, routes_of
from tests.support.service import add_model, anonymous, error_of, member, run_jobs, smear

PUBLIC = {"auth/sign-in/", "auth/link/", "enrolments/"}
# These belong to no site, but to one user or to that user's admins.
PERSONAL = ("users/", "tokens/", "readings/", "questions/")
PRIVATE_LISTS = ("slides", "sessions", "fields", "analyses", "findings", "labels", "microscopes")


@pytest.fixture(scope="module")
def routes():
    return routes_of(SchemaGenerator().get_schema(public=True))


def fill(admin, site, name):
    """Make one of nearly everything at a site."""
    admin.create("microscopes/", site=site["id"], name=name)
    admin.create("deployments/", site=site["id"], model=add_model(admin, name)["id"])
    admin.create("users/", username=name, roles=[{"site": site["id"], "role": "expert"}])
    admin.create("tokens/", name=name)
    rows = [f"{number}.png,parasite,9,9,{number}" for number in range(3)]
    files = {f"{number}.png": smear(number + 1) for number in range(3)}
    files["labels.csv"] = "\n".join(["file,class,x,y,slide", *rows]).encode()
    admin.upload(site, files, accession_number=f"Private {name}")
    run_jobs()
    dataset = admin.create("datasets/", assay="thick", title=name)
    training = admin.create("trainings/", dataset=dataset["id"], title=name)
    admin.create(f"jobs/{training['job']['id']}/cancel/")
    admin.create(f"readings/{start_blind_reading(admin, site)['id']}/pause/")


@pytest.fixture
def admin(site):
    return member(site, "admin")


@pytest.fixture
def ours(admin, site):
    """An id for each name that a query or a body may use."""
    fill(admin, site, "first")
    names = ("site", "slide", "session", "field", "microscope", "model", "dataset")
    return {"assay": "thick"} | {name: admin.rows(f"{name}s/")[0]["id"] for name in names}


def view_of(route):
    return resolve(f"/api/v1/{route.address(new_id())}").func.cls


def row_of(route):
    """The oldest row of the kind that a route serves, which is ours."""
    model = getattr(getattr(view_of(route), "queryset", None), "model", None)
    has_age = model and any(field.name == "created_at" for field in model._meta.fields)
    return model and model.objects.order_by("created_at" if has_age else "pk").first()


def belongs_to_a_site(route):
    model = getattr(getattr(view_of(route), "queryset", None), "model", None)
    return hasattr(model, "site_path")


def test_anonymous_users_get_nothing(installation, routes):
    client = anonymous()
    assert len(routes) > 100
    for route in routes:
        if route.path not in PUBLIC:
            error_of(client.request(route.method, route.address(new_id())), 401)


def test_another_sites_objects_are_as_missing_as_unknown_ones(routes, ours, outsider):
    tried = 0
    for route in routes:
        if not route.takes_id or not (belongs_to_a_site(route) or route.path.startswith(PERSONAL)):
            continue
        if row := row_of(route):
            real, unknown = (
                outsider.request(route.method, route.address(id), params=route.query(ours))
                for id in (str(row.id), new_id())
            )
            assert error_of(real, 404) == error_of(unknown, 404), route.path
            tried += 1
        else:
            assert issubclass(view_of(route), ScopedViewSet), route.path
    assert tried > 50


def test_no_answer_holds_anything_of_another_site(routes, admin, ours, outsider):
    private = {row["id"] for name in PRIVATE_LISTS for row in admin.rows(f"{name}/")}
    seen_by_admin = set()
    for route in routes:
        row = row_of(route) if route.takes_id else None
        if route.method != "GET" or (route.takes_id and not row):
            continue
        address = route.address(row and str(row.id))
        seen_by_admin.update(UUID.findall(admin.get(address, params=route.query(ours)).text))
        for query in ({}, *({name: ours[name]} for name in ours.keys() & route.parameters)):
            response = outsider.get(address, params=route.query(ours) | query)
            assert not response.is_server_error, route.path
            assert not private.intersection(UUID.findall(response.text)), route.path
            assert "Private first" not in response.text, route.path
    assert private <= seen_by_admin


def test_lists_hold_no_row_of_another_site(routes, admin, ours, outsider):
    for route in filter(belongs_to_a_site, routes):
        if route.method == "GET" and not route.takes_id and "page" in route.parameters:
            own, theirs = (
                [row["id"] for row in client.rows(route.path, **route.query(ours))]
                for client in (admin, outsider)
            )
            assert not set(own) & set(theirs), route.path


def test_another_sites_ids_in_a_body_are_as_missing_as_unknown_ones(routes, ours, outsider):
    refused = set()
    for route in routes:
        for name in route.inputs:
            kind = name.removesuffix("s")
            if kind not in ("site", "slide", "session", "field", "microscope"):
                continue
            row = None if belongs_to_a_site(route) else row_of(route)
            address = route.address(str(row.id) if row else new_id())
            real, unknown = (
                outsider.request(route.method, address, json={name: id if name == kind else [id]})
                for id in (ours[kind], new_id())
            )
            assert (real.status_code, real.text) == (unknown.status_code, unknown.text), route.path
            if real.status_code == 404:
                refused.add((route.path, name))
    assert {
        ("slides/", "site"),
        ("sessions/", "microscope"),
        ("label-imports/", "slide"),
    } <= refused


def test_another_sites_ids_deeper_in_a_body_are_not_found(admin, ours, outsider, other_site):
    outsider.upload(other_site, {"a.png": smear()})
    run_jobs("plan_session")
    [field] = outsider.rows("fields/")
    role = {"site": ours["site"], "role": "admin"}
    for path, body in [
        ("users/", {"username": "new", "roles": [role]}),
        ("roles/", {**role, "user": admin.me["id"], "site": other_site["id"]}),
        (f"fields/{field['id']}/carry-labels/", {"source": ours["field"]}),
    ]:
        error_of(outsider.post(path, json=body), 404)


def test_colliding_ids_leak_and_overwrite_nothing(admin, ours, outsider, other_site):
    slide = outsider.upload(other_site, {"a.png": smear()})
    before = [admin.rows(path) for path in ("slides/", "sessions/")]
    taken = before[1][0]["files"][0]["id"]
    [file] = declared({"b.png": b""})
    session = {"id": new_id(), "slide": slide["id"], "files": [file]}
    messages = {
        error_of(outsider.post(path, json=body), 409)["message"]
        for path, body in [
            ("slides/", {**slide, "id": ours["slide"]}),
            ("sessions/", {**session, "id": ours["session"]}),
            ("sessions/", {**session, "files": [{**file, "id": taken}]}),
        ]
    }
    assert messages == {"This id is already used for something else. Make a new one."}
    assert [admin.rows(path) for path in ("slides/", "sessions/")] == before
    assert len(outsider.rows("sessions/")) == 1


def test_no_list_makes_a_query_for_each_row(routes, admin, site, ours):
    def query_counts():
        counts = {}
        for route in routes:
            if route.method == "GET" and not route.takes_id and "page" in route.parameters:
                # The first request may bring something up to date.
                admin.read(route.path, **route.query(ours))
                with CaptureQueriesContext(connection) as queries:
                    admin.read(route.path, **route.query(ours))
                counts[route.path] = len(queries)
        return counts

    before = query_counts()
    fill(admin, site, "second")
    assert before["slides/"] > 0
    assert query_counts() == before
