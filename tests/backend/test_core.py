import io
import subprocess
import sys

import pytest
from django.core.management import call_command

from backend.reports.slide_views import SlideViewSet
from tests.support.service import anonymous, error_of


@pytest.mark.parametrize("path", ["nothing/", "slides", "slides/not-an-id/", "../v2/slides/"])
def test_unknown_address_has_the_error_shape(technician, path):
    assert error_of(technician.get(path), 404)["code"] == "not_found"
    assert error_of(technician.post(path), 404)["code"] == "not_found"


def test_wrong_method_and_bad_json_have_the_error_shape(technician):
    assert error_of(technician.delete("slides/"), 405)["code"] == "method_not_allowed"
    broken = technician.post("slides/", content="{", headers={"Content-Type": "application/json"})
    assert error_of(broken, 400)["code"] == "parse_error"
    assert "dictionary" in error_of(technician.post("slides/", json=[1]), 400)["message"]
    assert "site" in error_of(technician.get("slides/?site=north"), 400)["fields"]


@pytest.mark.parametrize("body", ["[" * 100_000, r'{"assay": "\ud800"}'], ids=["deep", "surrogate"])
def test_json_that_cannot_be_kept_is_a_parse_error(technician, body):
    answer = technician.post("slides/", content=body, headers={"Content-Type": "application/json"})
    assert error_of(answer, 400)["code"] == "parse_error"


def test_a_username_that_is_invalid_once_normalised_is_refused(installation_admin, site):
    user = {"username": "½", "roles": [{"site": site["id"], "role": "expert"}]}
    assert "username" in error_of(installation_admin.post("users/", json=user), 400)["fields"]


def test_crash_has_the_error_shape_and_hides_its_cause(technician, monkeypatch):
    monkeypatch.setattr(SlideViewSet, "get_queryset", lambda self: {}["private detail"])
    response = technician.get("slides/")
    assert error_of(response, 500)["code"] == "server_error"
    assert "private" not in response.text


def test_unknown_host_is_refused(technician):
    error_of(technician.get("slides/", headers={"Host": "elsewhere.example"}), 400)


def test_health_needs_no_login(installation):
    assert anonymous().get("../../healthz").json() == {"status": "ok"}


def test_every_other_route_is_the_browser_app(installation, settings, tmp_path):
    settings.WEB_DIR = tmp_path
    client = anonymous()
    assert "make install" in client.get("../../sign-in").text
    (tmp_path / "index.html").write_text("<title>Hemolux</title>")
    page = client.get("../../slides/7")
    assert page.text == "<title>Hemolux</title>"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    error_of(client.get("../../assets/gone.js"), 404)


def test_schema_is_valid_and_has_no_warnings(installation):
    schema = io.StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=schema)
    assert "/api/v1/files/{id}/chunks/{index}/" in schema.getvalue()


def test_schema_page_loads_only_from_this_server(installation):
    client = anonymous()
    page = client.get("docs/").text
    bundle = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
    assert bundle in page
    assert "//" not in page
    assert client.get(f"../..{bundle}").status_code == 200


def test_migrations_match_the_models(installation):
    output = io.StringIO()
    call_command("makemigrations", check=True, dry_run=True, stdout=output)
    assert "No changes" in output.getvalue()


def test_web_process_imports_neither_torch_nor_workers():
    program = (
        "import sys, backend.asgi, backend.urls, hemolux.assays as assays;"
        "[assays.get_assay(name) for name in assays.ASSAY_NAMES];"
        "print({'torch', 'workers'} & sys.modules.keys())"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout.strip() == "set()", result.stderr
