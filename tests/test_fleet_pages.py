"""The fleet's five pages, in Chromium."""

# ruff: noqa: F811

import shutil

import pytest
from board_rig import PHONE, Server, browser, serious_findings, visit  # noqa: F401
from fleet_rig import fleet, podman, podman_service, sshd  # noqa: F401
from playwright.sync_api import expect

from glass_cockpit.demo.fleet import demo_fleet

PAGES = ("", "/standards", "/servers", "/planning", "/projects/shop")
MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"


def test_an_open_page_lifts_a_project_as_the_world_changes(fleet, podman, visit):
    fleet.project("a-edited")
    study, lone = fleet.study("b-study"), fleet.project("c-lone")
    podman.run("web", "web", fleet.project("d-shop", "status: Live\ncontainers: web").root)
    with Server(fleet) as server:
        page = visit(server, "/fleet")
        page.evaluate("window.notReloaded = true")
        first = page.locator("tbody tr").first
        expect(page.locator("h1")).to_have_text("No project needs you")
        for change, slug, said in (
            (lambda: study.edit("grade.py", "1}", "2}"), "b-study", "1 broken claim"),
            (lambda: lone.git("remote remove origin"), "c-lone", "no git remote"),
            (lambda: podman.call("stop -t 0 web"), "d-shop", "web has exited"),
            (lambda: fleet.record("a-edited", "stage: actve"), "a-edited", "project.yml, line 2"),
        ):
            change()
            expect(first).to_contain_text(said)
            expect(first).to_have_attribute("data-slug", slug)
        expect(page.locator("[data-slug=d-shop] .aside").first).to_have_text("Live down")
        assert page.evaluate("window.notReloaded")
        page.fill("#filter", "STUDY")
        expect(page.locator("tbody tr:visible")).to_have_count(1)


def test_markup_stays_inert_and_no_page_shows_a_containers_secrets(fleet, podman, visit):
    more = f'status: "{MARKUP}"\ntags: [\'"{MARKUP}\']\nlinks: [{{label: Live, url: "javascript:alert(1)"}}]'
    shop = fleet.project("shop", f"{more}\ncontainers: web")
    podman.run(
        "web",
        "web",
        shop.root,
        options="-e KEY=hunter2",
        command="sh -c 'sleep 600; echo hunter2'".replace("sleep", "/bin/busybox sleep"),
    )
    fleet.write(
        "projects/shop/SPEC.md", f"# Plan\n\n**Bold** {MARKUP} [link](javascript:alert(1)) ![i](/x.png) [a](a.md)"
    )
    fleet.record('<b onclick="x">%2F#?')
    fleet.cockpit(f"fleet idea new '{MARKUP}' --note '{MARKUP}'")
    with Server(fleet) as server:
        for path in PAGES:
            page = visit(server, f"/fleet{path}", viewport=PHONE)
            assert not page.locator("main :is(img, script, [onclick], [href^=javascript])").count()
            assert "hunter2" not in page.content()
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        expect(page.locator(".prose strong")).to_have_text("Bold")
        assert " [i] a" in page.inner_text(".prose") and not page.locator(".prose [href]").count()
        expect(page.locator(".containers")).to_contain_text("running")
        page = visit(server, "/fleet")
        page.locator("a.name", has_text="onclick").click()
        expect(page.locator("h1")).to_contain_text("%2F#?")
        for path in ("/fleet/projects/..", "/fleet/projects/%2E%2E%2Fprojects%2Fshop", "/fleet/projects/none"):
            assert server.request(path).status == 404


def test_a_host_that_hangs_keeps_no_other_off_the_page(fleet, sshd, visit):
    for name in ("well", "hung"):
        fleet.project(name, f"host: {name}")
    sshd.add_host("well")
    sshd.add_host(
        "hung", change=lambda line: line.replace('command="', 'command="while echo; do sleep 1; done; exit; ')
    )
    with Server(fleet) as server:
        page = visit(server, "/fleet")
        expect(page.locator("[data-slug=well]")).to_have_attribute("data-level", "healthy")
        expect(page.locator("[data-slug=well]")).to_contain_text("snapshot, just now")
        assert "waiting for its answer" in page.locator("[data-slug=hung][data-level=unknown]").inner_text()


def test_an_idea_goes_from_a_line_to_a_project_on_the_page(fleet, visit):
    with Server(fleet) as server:
        page = visit(server, "/fleet/planning")
        page.fill("#new-idea input", "Meal plans")
        for button in ("Add", "Plan it", "Ready", "Graduate"):
            page.get_by_role("button", name=button, exact=True).click()
        page.locator("[data-lane=graduated]").get_by_role("link", name="meal-plans").click()
        expect(page.locator("h1")).to_contain_text("Meal plans")
        shutil.rmtree(fleet.root / "projects/meal-plans")
        expect(page.locator("h1")).to_contain_text("has no project")
        assert server.request("/fleet/ideas", {"id": "../x", "status": "ready"}).status == 404
        assert server.request("/fleet/ideas", {"title": 3}).status == 400


def test_outside_a_project_the_fleet_is_home_and_a_board_is_a_click_away(fleet, visit):
    fleet.study("shop")
    with Server(fleet) as server:
        page = visit(server)
        page.get_by_role("link", name="Board of shop").click()
        expect(page.get_by_text("It holds").first).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_page_has_a_serious_finding_of_axe(fleet, visit, scheme):
    fleet.project("shop", "containers: web", pushed=False)
    fleet.record("broken", "tags: [")
    fleet.cockpit("fleet idea new Search --note Soon")
    with Server(fleet) as server:
        for path in PAGES:
            assert not serious_findings(visit(server, f"/fleet{path}", color_scheme=scheme))


def test_the_demos_fleet_is_real_and_stays_out_of_git_and_of_the_users_own(fleet, monkeypatch):
    study = fleet.study("demo")
    monkeypatch.setenv("HOME", str(fleet.home))
    folder = demo_fleet(study.root)
    rows = fleet.json(f"fleet --fleet {demo_fleet(study.root)}")["projects"]
    assert [row["level"] for row in rows] == ["failing", "stale", "lacking", "healthy", "paused"]
    assert len(fleet.json(f"fleet idea list --fleet {folder}")["ideas"]) == 3
    assert study.git("status --porcelain") == "" and list(fleet.rows()) == ["demo"]
