import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

# The shell has the same engine without the windows, and takes half the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Only ends a test that has failed; a busy worker shares the processor with the browser.
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH.")
    return path


@pytest.fixture(scope="module")
def browser(chromium, django_db_setup):
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop, which Django would take for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        with playwright.chromium.launch(executable_path=chromium) as browser:
            yield browser
        connections.close_all()


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script error or a breach of the content security policy."""
    expect.set_options(timeout=PATIENCE_MS)
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", note_breach)
    yield context.new_page()
    for opened in browser.contexts:
        opened.close()
    assert not faults
