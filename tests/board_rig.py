"""A real `cockpit serve`, and its pages in real Chromium. Import the fixtures that a test file needs."""

import http.client
import json
import shutil
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from rig import require

AXE = Path(__file__).parent.parent / "node_modules/axe-core/axe.min.js"
WIDE, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    """`with Server(repo) as server:` serves on a free port."""

    def __init__(self, repo, options="", opening=False):
        self.repo, self.options, self.port = repo, options + " --no-open" * (not opening), 0
        self.start()

    def start(self):
        self.process = self.repo.start(f"cockpit serve --port {self.port} {self.options}", text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        self.port, self.token = urlsplit(self.url).port, self.url.partition("token=")[2]
        self.origin = f"http://127.0.0.1:{self.port}"

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        try:
            assert "Traceback" not in self.process.communicate(timeout=20)[1]
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()

    def request(self, path, body=None, headers=None, token=True):
        """A POST if there is a body. One that is not bytes goes as JSON."""
        sent = {"Authorization": f"Bearer {self.token}"} if token else {}
        if not isinstance(body, bytes | None):
            body, sent["Content-Type"] = json.dumps(body).encode(), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET" if body is None else "POST", path, body, sent | (headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode(errors="replace"))
        finally:
            connection.close()


def launch(playwright):
    return playwright.chromium.launch(executable_path=require(shutil.which("chromium"), "chromium"), args=QUIET)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """`visit(server, "/path")` gives a page. A script's error, or anything that the policy blocks, fails the test."""
    contexts, faults = [], []

    def open_page(server, path="/", viewport=WIDE, **options):
        contexts.append(context := browser.new_context(viewport=viewport, **options))
        context.add_cookies([{"name": f"cockpit-{server.port}", "value": server.token, "url": server.origin}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(server.origin + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def serious_findings(page):
    """What axe-core finds that is serious or critical."""
    require(AXE.exists(), "axe-core: npm install")
    page.evaluate(AXE.read_text() + ";0")
    violations = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    return [f"{found['id']}: {node['html']}: {node['failureSummary']}" for found in serious for node in found["nodes"]]


def cards(page, selector=""):
    return page.locator(f".card{selector}")


def layout_faults(page):
    """Cards that overlap, text that its card cuts, and a page wider than its window."""
    return page.evaluate("""() => {
        const cards = [...document.querySelectorAll('.card')].map((card) => [card, card.getBoundingClientRect()]);
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const isCut = (part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
        return [
            ...cards.filter(([card, box]) => cards.some(([other, its]) => other !== card && meet(box, its))),
            ...cards.filter(([card]) => [card, ...card.children].some(isCut)),
        ].map(([card]) => card.innerText).concat(document.body.scrollWidth > innerWidth ? ['too wide'] : []);
    }""")
