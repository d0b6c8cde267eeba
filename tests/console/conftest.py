"""One server and one browser for all of these tests. Each test has a user of its own."""

import secrets
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import pytest

from tests.backends import new_database
from tests.console.browsing import CHROMIUM, Console, launch, sign_in
from winnowed import Brain
from winnowed.domain.access import Grant
from winnowed.store import keys


@dataclass
class Tenant:
    name: str
    key: str
    brain: Any


@dataclass
class Site:
    url: str
    brain: Any

    @property
    def database(self):
        return self.brain.backend.resources.database

    def key(self, tenant="default", **grant):
        return keys.create(self.database, Grant(tenant=tenant, **grant))[1]

    def new_tenant(self):
        """A key to all of it, and a way to open the brain of any of its users."""
        tenant = f"firm-{secrets.token_hex(3)}"
        key = self.key(tenant)
        return Tenant(tenant, key, partial(Brain, self.url, api_key=key))

    def new_user(self):
        return self.brain.scoped(user_id=secrets.token_hex(4))


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    """On SQLite, unless the module asks for `ON_BOTH_DATABASES`."""
    pytest.importorskip("fastapi", reason='no server: pip install ".[server]"')
    from winnowed.server.app import create_app
    from winnowed.server.options import ServerOptions
    from winnowed.server.running import Listener

    options = ServerOptions(port=0, allowed_origins=("https://partner.example",))
    with ExitStack() as stack:
        on_postgres = getattr(request, "param", None) == "postgres"
        store = stack.enter_context(new_database()) if on_postgres else tmp_path_factory.mktemp("s")
        brain = stack.enter_context(Brain(store))
        listener = Listener(create_app(brain.backend, options), options)
        yield Site(stack.enter_context(listener.in_background()), brain)


@pytest.fixture(scope="module")
def browser():
    """It ends with its module, since Playwright keeps an event loop running on this thread."""
    api = pytest.importorskip("playwright.sync_api", reason='no Playwright: pip install ".[dev]"')
    if CHROMIUM is None:
        pytest.skip("no Chromium on the PATH: apt-get install chromium")
    api.expect.set_options(timeout=20_000)
    with api.sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def signed_in(browser, site):
    page, errors = browser.new_page(locale="en-GB", timezone_id="UTC"), []
    page.on("console", lambda line: line.type in ("error", "warning") and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(site.url) or errors.append(sent.url))
    page.goto(site.url)
    sign_in(page, site.key())
    yield page, errors
    page.close()


@pytest.fixture
def tabs(browser, site):
    """Opens tabs of one browser that is not signed in, in Los Angeles."""
    errors = []
    with browser.new_context(
        locale="en-GB", timezone_id="America/Los_Angeles", ignore_https_errors=True
    ) as context:
        context.on("weberror", lambda failure: errors.append(str(failure.error)))

        def open_tab(key=None, url=site.url):
            page = context.new_page()
            page.goto(url)
            if key:
                sign_in(page, key)
            return Console(page, None, errors)

        yield open_tab
    assert errors == []


@pytest.fixture
def console(signed_in, site):
    page, errors = signed_in
    console = Console(page, site.new_user(), errors)
    console.visit("/import")
    page.evaluate(
        "async (user_id) => (await import('/console/static/lib/api.js')).chooseScope({ user_id })",
        console.brain.scope.user_id,
    )
    yield console
    logged, errors[:] = list(errors), []
    assert logged == []
