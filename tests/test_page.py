import shutil
from pathlib import Path

import pytest

import feedgate

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
EXAMPLES = Path(__file__).parent.parent / "examples"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.mark.parametrize("width", [360, 1200])
def test_the_example_report(browser, width, tmp_path):
    feedgate.check(EXAMPLES / "orders.csv", EXAMPLES / "orders.yaml", out=tmp_path)
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "orders/report.html").as_uri())
    assert len(requests) == 1
    assert page.inner_text("h1") == "Partly accepted"
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert {"gb", "2 boxes", "12,995", "AA99999999999999999999"} <= set(page.locator("td.error").all_inner_texts())
    assert page.locator(".map .name").first.inner_text() == "country"
    assert page.locator(".strip .error").first.is_visible()


def test_long_and_hostile_cells_stay_in_their_place(browser, check, tmp_path):
    cell = "<script>document.title='x'</script>" + "w" * 500
    check(f"n,{cell}\n{cell},1\n", "columns: {n: {type: integer}}", out=tmp_path)
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto((tmp_path / "data/report.html").as_uri())
    assert page.locator("script").count() == 0
    assert page.inner_text("samp").startswith("<script>")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
