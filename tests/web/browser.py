"""The dashboard in Chromium, watched for whatever it must never do."""

from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.web.node import ROOT

CHROMIUM = "/usr/bin/chromium"
WATCH_POLICY = """document.addEventListener("securitypolicyviolation",
    (event) => console.error(`Content Security Policy: ${event.violatedDirective}`))"""
RUN_AXE = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""

expect.set_options(timeout=20_000)


@asynccontextmanager
async def watched_page(browser, url):
    """Fails on a script error, a breach of the policy, an alert, or a request to another host."""
    context = await browser.new_context(base_url=url, reduced_motion="reduce", locale="en-US")
    page, faults = await context.new_page(), []
    own = (f"{url}/", f"blob:{url}/", f"{url.replace('http', 'ws')}/", "data:")

    def requested(request):
        if not request.url.startswith(own):
            faults.append(request.url)

    def logged(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    page.on("request", requested)
    page.on("websocket", requested)
    page.on("console", logged)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    await page.add_init_script(WATCH_POLICY)
    try:
        yield page
    finally:
        await context.close()
    assert faults == []


async def visit(page, api, path="/"):
    await page.goto(f"{path}#token={api.token}")
    await expect(page.get_by_text("Connected", exact=True)).to_be_visible()


async def press(within, name):
    await within.get_by_role("button", name=name, exact=True).click()


async def follow(within, name):
    await within.get_by_role("link", name=name).first.click()


def region(page, name):
    return page.get_by_role("region", name=name)


async def check_access(page):
    """Axe finds nothing serious in light or dark, and nothing overflows a phone."""
    await expect(page.get_by_role("status", name="Loading")).to_have_count(0)
    if not await page.evaluate("'axe' in window"):
        await page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    wide = page.viewport_size
    for scheme, size in [("light", wide), ("dark", {"width": 375, "height": 720})]:
        await page.emulate_media(color_scheme=scheme)
        await page.set_viewport_size(size)
        assert await page.evaluate(RUN_AXE) == []
        assert await page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    await page.set_viewport_size(wide)
