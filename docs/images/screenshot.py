"""`make screenshot`: the demo's board with its grader broken, for the README and the manual."""

import tempfile
from pathlib import Path

from board_rig import WIDE, Server, launch
from playwright.sync_api import sync_playwright
from rig import Repo

HERE = Path(__file__).parent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        demo = Repo(folder, "spelling-study", init=False)
        demo.cockpit("demo . --break")
        with Server(demo) as server:
            page = launch(playwright).new_page(viewport=WIDE, device_scale_factor=1.5)
            page.goto(server.url)
            page.wait_for_selector(".card[data-status=recheck]")
            page.screenshot(path=HERE / "board.png")


if __name__ == "__main__":
    main()
