"""Fixtures that run the API and the tasks in the test's own process, for unit tests."""

import io
from dataclasses import replace
from functools import cache

import httpx
import pytest
import tifffile
from django.core.cache import cache as django_cache
from django.core.wsgi import get_wsgi_application
from PIL import Image

import workers.tasks.analysis
import workers.tasks.demo
import workers.tasks.ingest
import workers.tasks.training  # noqa: F401 (importing a task registers it)
from backend.accounts.credentials import issue_link
from backend.accounts.models import Membership, Site, User
from backend.accounts.users import create_user
from backend.jobs.models import Job
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from tests.support.api_client import ApiClient
from tests.support.drawn_smears import draw_smear
from workers.runner import run_job

URL = "http://127.0.0.1"
OCTETS = {"Content-Type": "application/octet-stream"}


@pytest.fixture
def installation(db, settings, tmp_path):
    """An empty database and data folder."""
    settings.DATA_DIR = tmp_path
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.JOB_SILENCE_SECONDS = 3600
    django_cache.clear()


@pytest.fixture
def site(installation):
    return add_site("North clinic")


@pytest.fixture
def other_site(installation):
    return add_site("South clinic")


@pytest.fixture
def technician(site):
    return member(site, "technician")


@pytest.fixture
def outsider(other_site):
    """An admin, so that only the site stands between them and our rows."""
    return member(other_site, "admin", username="outsider")


@pytest.fixture
def installation_admin(installation):
    return signed_in(create_user("installation-admin", is_installation_admin=True))


def add_site(name):
    return {"id": str(Site.objects.create(name=name).id), "name": name, "simulated": False}


def anonymous():
    return ApiClient(URL, transport=httpx.WSGITransport(get_wsgi_application()))


def signed_in(user):
    client = anonymous()
    client.me = client.sign_in_with_link(issue_link(user, URL).url)
    return client


def member(site, role, username=None):
    user = User.objects.filter(username=username or role).first() or create_user(username or role)
    Membership.objects.get_or_create(user=user, site_id=site["id"], role=role)
    return signed_in(user)


def run_jobs(*kinds):
    """Stand in for the broker, which delivers nothing while a test's transaction is open."""
    queued = Job.objects.filter(state="queued", **({"kind__in": kinds} if kinds else {}))
    while job := queued.order_by("created_at").first():
        run_job(job.id)


def error_of(response, status):
    assert response.status_code == status, response.text
    assert response.json().keys() == {"error"}
    assert response.json()["error"].keys() == {"code", "message", "fields"}
    return response.json()["error"]


def encoded(pixels, format="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def tiff(frames):
    file = io.BytesIO()
    tifffile.imwrite(file, frames, photometric="minisblack")
    return file.getvalue()


@cache
def smear(seed=0):
    return encoded(draw_smear(seed)[0], compress_level=1)


def model_variant(title, *, simulated=False, graphs=None, **changes):
    """The starter's network as another model file."""
    starter = Model.load(get_assay("thick").starter_path)
    card = starter.manifest.card.model_copy(update={"title": title, "simulated": simulated})
    manifest = starter.manifest.model_copy(update={"card": card, **changes})
    return replace(starter, manifest=manifest, graphs=graphs or starter.graphs).to_bytes()


def add_model(client, title, **changes):
    """Upload a variant of the starter and promote it, so that it can be deployed."""
    model = upload_model(client, title, **changes)
    client.create("promotions/", model=model["id"], override_reason="A test model")
    return model


def upload_model(client, title, **changes):
    response = client.post("models/", content=model_variant(title, **changes), headers=OCTETS)
    assert response.status_code == 201, response.text
    return response.json()
