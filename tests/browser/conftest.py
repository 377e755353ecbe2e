"""A real browser: the system's Chromium, which Playwright drives."""

import os
import shutil

import pytest

WINDOW = {"width": 1280, "height": 900}


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = os.environ.get("MAYO_TEST_CHROMIUM") or next(found, None)
    if not program:
        pytest.skip("there is no Chromium: put it on PATH, or name it in MAYO_TEST_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(browser, tmp_path):
    """A tab, whose last picture is left in the test's folder."""
    context = browser.new_context(viewport=WINDOW)
    context.set_default_timeout(60_000)
    tab = context.new_page()
    yield tab
    tab.screenshot(path=tmp_path / "last.png")
    context.close()
