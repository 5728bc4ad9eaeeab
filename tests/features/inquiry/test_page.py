"""The exported map, in a real browser."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from bot.features.inquiry.exports import as_html
from bot.views.exports.page import ExportContext
from tests.features.inquiry.trees import big_tree

CHROMIUM = shutil.which("chromium")
MARKUP = "</script><img src=x onerror=alert(1)><!-- {title} 蜜蜂"
LINK = "https://discord.com/channels/1/2/3"

pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium (apt-get install chromium)"
)


async def test_a_map_of_500_nodes_works_offline_by_keyboard_and_pointer_in_light_and_dark(tmp_path):
    tree = big_tree(500, "ja")
    tree.note(450, MARKUP)
    note = tree.state.nodes[len(tree.state.nodes)]
    (file := tmp_path / "map.html").write_bytes(as_html(tree.state, ExportContext({note.shown: LINK}, None)))
    async with async_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=offline)
        page = await browser.new_page(offline=True, viewport={"width": 390, "height": 780})
        faults, requests = [], []
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(file.as_uri())
        boxes, heading = page.locator(".box:visible"), page.locator("#detail h2")
        current = page.locator("[aria-selected=true] > .box")

        async def press(*keys):
            for key in keys:
                await page.keyboard.press(key)

        await expect(boxes).to_have_count(4)
        await press(*["Tab"] * 8, "ArrowDown", "ArrowRight", "ArrowRight")
        await expect(heading).to_have_text("Hive number 5 on a roof")
        await press("ArrowLeft", "Space")
        await expect(boxes).to_have_count(4)

        await press("/")
        await page.keyboard.type("蜜蜂")
        await expect(heading).to_have_text(MARKUP)
        await expect(current).to_be_in_viewport(ratio=0.99)
        await expect(page.get_by_role("link", name="Discord で開く")).to_have_attribute("href", LINK)

        before = await current.bounding_box()
        await press("Escape", "Shift+ArrowUp")
        assert (await current.bounding_box())["y"] == pytest.approx(before["y"] + 80, abs=1)
        await page.mouse.move(200, 300)
        await page.mouse.down()
        await page.mouse.move(150, 300)
        await page.mouse.up()
        assert (await current.bounding_box())["x"] == pytest.approx(before["x"] - 50, abs=1)
        await press("+")
        assert (await current.bounding_box())["width"] == pytest.approx(before["width"] * 1.25, abs=1)

        await page.click("#unfold")
        await expect(boxes).to_have_count(len(tree.state.nodes))
        await expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
        await page.emulate_media(color_scheme="dark")
        await expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")
        assert await page.locator("img").count() == 0
        await browser.close()
    assert (faults, requests) == ([], [file.as_uri()])
