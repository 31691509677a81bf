"""The board in real Chromium: the demo, against a poll and against a long history."""

import shutil
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from scene import NewScene, Scene, cockpit_study, edit_grader, long_history
from timing import Report, Timed

TURNS = 9
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
RED = "document.querySelectorAll('.card[data-status=recheck]').length"
# Each gives the time once the frame after the change has been drawn.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
UNTIL = "const until = async (test) => { while (!test()) await new Promise((done) => setTimeout(done, 2)); }"
FIRST_VIEW = (
    f"window.seen = (async () => {{ {UNTIL}; await until(() => {RED}); {PAINTED}; return performance.now(); }})()"
)
TURNS_RED = (
    f"void (window.red = (async () => {{ {UNTIL}; await until(() => {RED} === 4); {PAINTED}; return Date.now(); }})())"
)
STEP_BACK = f"""async () => {{
    {UNTIL};
    const [from, began] = [location.hash, performance.now()];
    document.getElementById('slider').dispatchEvent(new KeyboardEvent('keydown', {{ key: 'ArrowLeft' }}));
    await until(() => location.hash !== from);
    {PAINTED};
    return performance.now() - began;
}}"""
PAN = """async () => {
    const frames = [];
    for (let frame = 0; frame < 240; frame++) {
        document.getElementById('canvas').dispatchEvent(new WheelEvent('wheel', { deltaY: 40 }));
        frames.push(await new Promise(requestAnimationFrame));
    }
    return frames.slice(1).map((time, frame) => time - frames[frame]);
}"""


class Served(NamedTuple):
    scene: Scene
    url: str
    pid: int


@contextmanager
def served(scene: Scene) -> Iterator[Served]:
    command = ["cockpit", "serve", "--no-open", "--port", "0"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=scene.root, env=scene.env, text=True, **streams) as process:
        try:
            yield Served(scene, process.stdout.readline().strip(), process.pid)
        finally:
            process.send_signal(signal.SIGINT)


def timed(scene: Scene, milliseconds: list[float]) -> Timed:
    return Timed(scene, "", "", seconds=[each / 1000 for each in milliseconds])


def opened(browser: Any, server: Served) -> tuple[Any, float]:
    """A page with nothing cached, and how long it took to show a red card."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(FIRST_VIEW)
    page.goto(server.url, wait_until="commit")
    page.wait_for_function("window.seen", timeout=120_000)
    return page, page.evaluate("window.seen")


def first_view(browser: Any, server: Served) -> float:
    page, milliseconds = opened(browser, server)
    page.close()
    return milliseconds


def save_to_red(page: Any, demo: Scene) -> float:
    broken = (demo.root / "judge.py").read_text()
    demo.call("cockpit demo --restore")
    page.wait_for_function(f"() => {RED} === 0")
    time.sleep(1)
    page.evaluate(TURNS_RED)
    saved = time.time()
    demo.write("judge.py", broken)
    return page.evaluate("window.red") - saved * 1000


def replay_steps(page: Any, events_back: int) -> list[float]:
    page.locator("#slider").fill(str(int(page.get_attribute("#slider", "max")) - events_back))
    page.wait_for_selector(".past")
    steps = [page.evaluate(STEP_BACK) for _ in range(2 * TURNS)]
    assert page.locator(".card.claim").count()
    page.click("#to-live")
    return steps


def usage(server: Served) -> tuple[float, float]:
    """CPU seconds so far, children included, and the most megabytes held. From /proc, so Linux only."""
    with open(f"/proc/{server.pid}/stat") as stat, open(f"/proc/{server.pid}/status") as status:
        ticks = sum(map(int, stat.read().rpartition(")")[2].split()[11:15]))
        return ticks / 100, next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def board(new: NewScene, report: Report) -> None:
    demo, long = new(), long_history(new(), cockpit_study(new(), 50))
    shutil.rmtree(demo.root)
    demo.root.mkdir()
    demo.call("cockpit demo . --break")
    edit_grader(long)
    measure(demo, long, report)


def measure(demo: Scene, long: Scene, report: Report) -> None:
    from playwright.sync_api import sync_playwright

    large = "1,000 claims, 100,000 events"
    with sync_playwright() as playwright, served(demo) as small, served(long) as big:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        (small_page, _), (big_page, _) = opened(browser, small), opened(browser, big)
        assert "800 of 1,000" in big_page.inner_text("#tally")
        views = list(zip(*([first_view(browser, s) for s in (big, small)] for _ in range(TURNS)), strict=True))
        report.ratio(f"Board, first view: {large}", timed(long, views[0]), timed(demo, views[1]), "the demo", 3)
        steps = timed(long, replay_steps(big_page, 500)), timed(demo, replay_steps(small_page, 1))
        report.ratio(f"Board, a step of replay: {large}", *steps, "the demo", 3)
        saves = timed(demo, [save_to_red(small_page, demo) for _ in range(TURNS)])
        report.ratio("Board, from a saved file to a red card", saves, timed(demo, [1500]), "a poll", 0.25)
        slow_frame = statistics.quantiles(big_page.evaluate(PAN), n=20)[-1]
        report.amount(f"Board, 95th percentile frame while panning: {large}", slow_frame, "ms", 34)
        before, _ = usage(big)
        time.sleep(30)
        after, megabytes = usage(big)
        report.amount(f"Server, CPU while nothing changes: {large}", (after - before) / 30 * 100, "%", 2)
        report.amount(f"Server, peak memory: {large}", megabytes, "MB", 300)


GROUPS = (board,)
