"""The board in real Chromium: the demo's story, replay, the keyboard and the look."""
# ruff: noqa: F401, F811

import asyncio
import shutil
import threading

import pytest
from agent_rig import connect, decisions
from board_rig import PHONE, WIDE, Server, browser, cards, layout_faults, serious_findings, visit
from playwright.sync_api import expect
from rig import Repo, wait_for

from glass_cockpit.web.code import _titles

RED, VALID = ".claim[data-status=recheck]", ".claim[data-status=valid]"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    (demo := Repo(tmp_path_factory.mktemp("demo"), init=False)).cockpit("demo .")
    return demo.root


@pytest.fixture
def demo(built, tmp_path):
    shutil.copytree(built, tmp_path / "repo")
    return Repo(tmp_path, init=False)


@pytest.fixture
def server(demo):
    with Server(demo) as server:
        yield server


def loosen_the_grader(demo):
    demo.edit("judge.py", "answer == meant", "answer[:2] == meant[:2]")


def wait_over_mcp(demo, decision):
    """Gives the list that the agent's answer will arrive in."""
    heard, is_waiting = [], threading.Event()

    async def wait():
        async with connect(demo) as agent:
            is_waiting.set()
            heard.append(await agent("cockpit_decisions", id=decision, wait=40))

    threading.Thread(target=asyncio.run, args=[wait()], daemon=True).start()
    assert is_waiting.wait(60)
    return heard


def drag_back_until_red(page):
    slider, thumb = page.locator("#slider"), page.locator("#slider").bounding_box()
    step = thumb["width"] / int(slider.get_attribute("max"))
    page.mouse.move(x := thumb["x"] + thumb["width"] - 7, y := thumb["y"] + thumb["height"] / 2)
    page.mouse.down()
    # Past the four recoveries and the decision's close.
    page.mouse.move(x - 7 * step, y, steps=7)
    page.mouse.up()
    expect(cards(page, RED)).to_have_count(4)


def test_a_break_is_seen_answered_mended_and_replayed_here_and_in_a_clone(demo, server, visit):
    page = visit(server)
    expect(cards(page, VALID)).to_have_count(6)
    page.evaluate("window.untouched = document.querySelector('.card.claim')")
    loosen_the_grader(demo)
    expect(cards(page, RED)).to_have_count(4)
    expect(cards(page, VALID)).to_have_count(2)
    assert page.evaluate("untouched.isConnected"), "the page was reloaded, or a card that did not change was redrawn"
    expect(page.locator("#edges .broken")).to_have_count(8)
    expect(page.locator("#open-decisions")).to_have_text("1 open decision")

    heard = wait_over_mcp(demo, decisions(demo, "open")[0]["id"])
    page.click("text=Open the brief")
    expect(page.locator(".brief .added")).to_contain_text("answer[:2] == meant[:2]")
    page.fill(".brief [name=comment]", "Too lenient")
    assert not heard
    page.click(".option:has-text('Restore judge.py') button")
    assert "cockpit restore judge.py" in wait_for(lambda: heard)[0] and "Too lenient" in heard[0]
    assert [event["actor"] for event in demo.events() if event["type"] == "decision_answered"] == ["person"] * 2

    page.keyboard.press("Escape")
    demo.cockpit("restore judge.py")
    expect(cards(page, VALID)).to_have_count(6)
    drag_back_until_red(page)
    expect(page.locator("#edges .broken")).to_have_count(8)
    expect(page.locator("#overview [data-write] button:enabled")).to_have_count(0)
    moment = page.url.partition("#")[2]
    page.click("text=Open the brief")
    expect(page.locator(".brief .added")).to_contain_text("answer[:2] == meant[:2]")

    demo.commit()
    with Server(demo.clone()) as elsewhere:
        page = visit(elsewhere, f"/#{moment}")
        expect(cards(page, RED)).to_have_count(4)
        page.click("text=Open the brief")
        expect(page.locator(".brief .notice")).to_contain_text("neither git nor this machine's snapshots")
        page.keyboard.press("Escape")
        page.click("#to-live")
        expect(cards(page, VALID)).to_have_count(6)


def test_play_builds_the_board_from_nothing(server, visit):
    page = visit(server)
    expect(cards(page, VALID)).to_have_count(6)
    page.click("#play")
    expect(cards(page, ".claim")).to_have_count(0)
    expect(cards(page, VALID)).to_have_count(1)
    page.click("#play")
    expect(page.locator("#tally")).to_have_text("1 of 1 claims valid")


def test_a_claim_leads_to_its_plot_its_run_a_comparison_and_a_tour(demo, server, visit):
    loosen_the_grader(demo)
    demo.run("python3 evaluate.py --arm keys")
    page = visit(server)
    page.click(".card.claim:has-text('Knowing the keyboard')")
    expect(cards(page, ".claim:not(.dim)")).to_have_count(1)
    expect(cards(page, ".file.dim")).to_have_text(["ambiguity.py code"])
    expect(page.locator(".plot circle")).to_have_count(2)

    page.click("text=Take the tour")
    page.click("#tour-next")
    expect(cards(page, ".run.selected")).to_contain_text("--arm keys")
    told = set()
    for level in ("non-technical", "junior", "experienced"):
        page.select_option("#tour-level", level)
        told.add(page.inner_text("#tour-text"))
    assert len(told) == 3

    page.click("#details a:has-text('--arm keys')")
    page.select_option("#against", index=1)
    expect(page.locator(".comparison tbody th")).to_contain_text(["acc", "judge.py"])
    expect(visit(server, "/#" + page.url.partition("#")[2]).locator(".comparison")).to_be_visible()


def test_the_loosened_grader_is_in_the_panel_on_the_cards_and_in_the_brief_even_once_mended(demo, server, visit):
    loosen_the_grader(demo)
    page = visit(server)
    expect(page.locator("[data-part=review]")).to_contain_text("4 claims in doubt")
    expect(page.locator("[data-part=handoff] dt").last).to_have_text("Stale")
    expect(cards(page, ".claim .detail")).to_have_text(["in doubt (loosened-match)"] * 4)
    decision = decisions(demo, "open")[0]["id"]
    demo.cockpit("demo --restore")
    expect(page.locator("[data-part=review]")).to_be_empty()
    expect(visit(server, f"/#brief={decision}").locator(".brief .findings")).to_contain_text("accepts more")


def test_the_code_view_shows_files_their_callers_and_a_tour_and_follows_the_disk(demo, server, visit):
    page = visit(server)
    page.click("#to-code")
    expect(cards(page)).to_have_count(6)
    demo.write("more.py", "import judge\n\ndef again():\n    '<b>'\n    return judge.is_correct('a', 'a')\n")
    loosen_the_grader(demo)
    expect(cards(page)).to_have_count(7)
    page.click(".card[data-status='in doubt']")
    expect(page.locator("#details .findings")).to_contain_text("loosened-match")
    expect(page.locator("#callers li")).to_contain_text(["main evaluate.py", "again more.py"])
    assert (layout_faults(page), serious_findings(page)) == ([], [])

    page.keyboard.press("Escape")
    page.click("#code >> text=Take the tour")
    told = set()
    for level in ("non-technical", "junior", "experienced"):
        page.select_option("#tour-level", level)
        told.add(page.inner_text("#tour-text"))
    assert len(told) == 3 and 0 < cards(page, ".dim").count() < 7
    page.click("#to-board")
    expect(cards(page, RED + ":not(.dim)")).to_have_count(4)


def test_a_long_path_is_shortened_only_while_it_tells_its_file_apart():
    paths = ["a/a_very_long_folder/core/engine.py", *(f"{top}/a_folder_with_a_long_name/__init__.py" for top in "ab")]
    assert list(_titles(paths).values()) == ["…/core/engine.py", *paths[1:]]


def test_files_are_grouped_by_the_layers_that_understand_anything_names(demo, server, visit):
    layers = '{"layers": [{"id": "l", "name": "Grading <i>", "nodeIds": ["file:judge.py"]}]}'
    demo.write(".ua/knowledge-graph.json", layers)
    expect(visit(server).locator("#headings h2", has_text="Grading")).to_have_text("Grading <i>")


def test_a_dragged_card_stays_where_it_was_put(demo, server, visit):
    page = visit(server)
    box = cards(page, "[data-id='file:judge.py']").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"] + 250, steps=4)
    page.mouse.up()
    position = wait_for(lambda: demo.json("canvas read judge.py")["position"])
    assert "card=" not in page.url
    expect(cards(visit(server), "[data-id='file:judge.py']")).to_have_css("top", f"{position['y']:g}px")


def test_everything_works_from_the_keyboard(demo, server, visit):
    loosen_the_grader(demo)
    page = visit(server)
    expect(cards(page, RED)).to_have_count(4)

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".card.claim a")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text("python3 evaluate.py --arm letters")
    page.keyboard.press("Escape")
    expect(page.locator(".card.run a:focus")).to_contain_text("letters")
    page.keyboard.type("/swapped letters mends")
    expect(cards(page, ":not(.dim)")).to_have_count(1)
    for selector in ("[name=option]", "[name=stage]", "[value=rejected]"):
        tab_to(f"#overview {selector}")
        page.keyboard.press("Enter")
        expect(page.locator(f"#overview {selector}")).to_have_count(0)
    assert [card["status"] for card in demo.json("canvas --kind premise")["cards"]] == ["rejected"]
    assert {card["status"] for card in demo.json("canvas --kind stage")["cards"]} == {"done"}
    tab_to("#slider")
    page.keyboard.press("Home")
    expect(cards(page, ".claim")).to_have_count(0)
    page.keyboard.press("End")
    expect(cards(page, RED)).to_have_count(4)


@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (PHONE, "dark")])
def test_nothing_overlaps_or_is_cut_and_axe_finds_nothing_serious(demo, server, visit, viewport, scheme):
    loosen_the_grader(demo)
    page = visit(server, viewport=viewport, color_scheme=scheme)
    expect(cards(page, RED)).to_have_count(4)
    assert (layout_faults(page), serious_findings(page)) == ([], [])
    for link, shown in ((".standing a", "#details .diff"), ("#details a", "#details .plot")):
        page.locator(link).first.click()
        expect(page.locator(shown)).to_be_visible()
        assert serious_findings(page) == []
    page.keyboard.press("Escape")
    page.click("text=Open the brief")
    expect(page.locator(".brief")).to_be_visible()
    assert serious_findings(page) == []


def test_an_empty_board_says_what_to_do_writes_nothing_and_fills_as_work_is_done(repo, visit):
    with Server(repo) as server:
        page = visit(server)
        expect(page.locator("#empty")).to_contain_text("cockpit run", use_inner_text=True)
        expect(page.locator(".standing")).to_be_visible()
        assert serious_findings(page) == [] and not (repo.root / ".cockpit").exists()
        repo.write("src/deep/eval.py", "open('out.json', 'w').write('{\"v\": 1}')\n")
        repo.run("python src/deep/eval.py")
        repo.claim()
        expect(cards(page, VALID)).to_have_count(1)
        repo.edit("src/deep/eval.py", "1}", "2}")
        expect(cards(page, RED)).to_have_count(1, timeout=5000)


def test_among_many_files_the_changed_one_is_in_sight_and_the_rest_are_folded(repo, visit):
    names = [f"part_{folder}/a_module_named_{number}.py" for folder in "abcdefghijkl" for number in range(4)]
    for name in names:
        repo.write(name, "SIZE = 1\n")
    imports = "".join(f"import {name[:-3].replace('/', '.')}\n" for name in names)
    repo.write("eval.py", imports + "open('out.json', 'w').write('{\"v\": %d}' % part_l.a_module_named_3.SIZE)\n")
    repo.run("python eval.py")
    repo.claim()
    repo.write(names[-1], "SIZE = 22\n")
    with Server(repo) as server:
        page = visit(server)
        expect(cards(page, "[data-status=changed]")).to_be_in_viewport(ratio=1)
        expect(cards(page, ".folder")).to_have_count(11)
        assert layout_faults(page) == []
        cards(page, ".folder").first.click()
        expect(page.locator("#details li")).to_have_count(4)
