import uuid
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from tests.support.browser import Tab, chromium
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
    """Makes a site with one technician, who has a signed-in `tab` and an `api` client."""
    with ExitStack() as tabs:

        def open_clinic(origin=server.url, **context_options):
            suffix = uuid.uuid4().hex[:8]
            site = server.add_site(f"Clinic {suffix}")
            user = server.add_user(f"technician-{suffix}", site)
            tab = tabs.enter_context(closing(Tab(browser, origin, **context_options)))
            tab.follow_link(server.sign_in_link(user))
            return SimpleNamespace(
                site=site, user=user, tab=tab, page=tab.page, api=server.client(user)
            )

        yield open_clinic


@pytest.fixture
def clinic(open_clinic):
    return open_clinic()
