import os
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from hemolux.formats.folder import labelled_fields
from tests.support.bad_link import BadLink
from tests.support.browser import Tab, chromium
from tests.support.drawn_smears import draw_smear
from tests.support.server import Server


# Not for the whole session: while Playwright runs, Django takes other tests for async code.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def open_clinic(browser, server):
    """Makes a site with one user, who has a signed-in `tab` and an `api` client."""
    with ExitStack() as tabs:

        def open_clinic(origin=server.url, role="technician", **context_options):
            suffix = uuid.uuid4().hex[:8]
            site = server.add_site(f"Clinic {suffix}")
            user = server.add_user(f"{role}-{suffix}", site, role)
            tab = tabs.enter_context(closing(Tab(browser, origin, **context_options)))
            tab.follow_link(server.sign_in_link(user))
            return SimpleNamespace(
                site=site, user=user, tab=tab, page=tab.page, api=server.client(user)
            )

        yield open_clinic


@pytest.fixture
def clinic(open_clinic):
    return open_clinic()


@pytest.fixture
def film(tmp_path):
    """A folder of three smears with its labels.csv, and the parasites' places in each.

    They are real with HEMOLUX_DATA, and otherwise drawn.
    """
    folder = tmp_path / "film"
    folder.mkdir()
    parasites = {}
    if data := os.environ.get("HEMOLUX_DATA"):
        source = Path(data) / "makerere-thick-smear"
        fields = [field for field in labelled_fields(source) if len(field.labels) >= 8]
        for number, field in enumerate(fields[:3], 1):
            (folder / f"{number}.jpg").write_bytes((source / field.name).read_bytes())
            parasites[f"{number}.jpg"] = [(label.x, label.y) for label in field.labels]
    else:
        for number in (1, 2, 3):
            # Not square, so that swapped axes would show.
            pixels, parasites[f"{number}.jpg"] = draw_smear(number, height=640, width=820)
            Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=95)
    rows = [f"{name},parasite,{x},{y}" for name, places in parasites.items() for x, y in places]
    (folder / "labels.csv").write_text("\n".join(["file,class,x,y", *rows]))
    return folder, parasites


@pytest.fixture
def link(server):
    with BadLink(server.url) as link:
        yield link


@pytest.fixture
def large_files(film):
    """The smears uncompressed, so that each takes several chunks."""
    folder, parasites = film
    for name in parasites:
        Image.open(folder / name).save((folder / name).with_suffix(".bmp"))
    return sorted(folder.glob("*.bmp"))
