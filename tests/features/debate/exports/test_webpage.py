"""A debate's page, in a real browser."""

import os
import shutil
from io import BytesIO

import pytest
from pdfminer.high_level import extract_text
from playwright.async_api import async_playwright, expect

from tests.features.debate.exports.logs import panel

CHROMIUM = shutil.which("chromium")

pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium (apt-get install chromium)"
)


async def test_it_fits_a_phone_loads_nothing_and_prints_dark_on_light_with_its_sources_addresses(tmp_path):
    log = panel()
    log.write("<img src=https://a.test/x>" + "w" * 300)
    log.finish()
    (file := tmp_path / "debate.html").write_bytes(log.export("html"))
    async with async_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=offline)
        page = await browser.new_page(
            offline=True, viewport={"width": 360, "height": 700}, color_scheme="dark"
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(file.as_uri())
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360
        await expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")
        await page.locator("#recap-1 p", has_text="Answered · Ren").locator("a").first.click()
        await expect(page.locator("#said-6")).to_be_in_viewport()
        await page.emulate_media(media="print")
        await expect(page.locator("body")).to_have_css("color", "rgb(27, 31, 36)")
        printed = extract_text(BytesIO(await page.pdf()))
        await browser.close()
    assert "Argument map" in printed and "https://read.test/1" in printed
    assert requests == [file.as_uri()]
