"""`cockpit serve`: its guards, and staying up whatever happens to the project."""
# ruff: noqa: F401, F811

import json
import os
import pty
import shlex
import signal
import subprocess
import urllib.request

import pytest
from agent_rig import CLAUDE, decisions
from board_rig import Server, browser, cards, visit
from playwright.sync_api import expect
from rig import Repo, wait_for

MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"


@pytest.fixture
def server(study):
    with Server(study) as server:
        yield server


def refusal(answer):
    return answer.status, answer.json["error"]["code"]


def test_requests_that_are_not_the_persons_are_refused(study, server):
    study.edit("grade.py", "73", "74")
    answer = {"id": wait_for(lambda: decisions(study, "open"))[0]["id"], "option": 1}
    for path in ("/", "/api/events", "/api/replay?step=1", "/?token=wrong", "/?token=%C3%A9", "/fleet"):
        assert refusal(server.request(path, token=False)) == (403, "token-needed")
    assert refusal(server.request("/", headers={"Host": "board.example.invalid"})) == (403, "host-foreign")
    for origin in ("http://board.example.invalid", f"http://127.0.0.1:{server.port + 1}", "null"):
        assert refusal(server.request("/api/answer", answer, {"Origin": origin})) == (403, "origin-foreign")
    assert refusal(server.request("/api/answer", answer | {"comment": "x" * 2**20})) == (413, "body-too-large")
    assert refusal(server.request("/api/run", {"command": ["true"]})) == (404, "operation-not-found")
    for body in (b"{", b"[]", answer | {"option": "1"}):
        assert refusal(server.request("/api/answer", body)) == (400, "usage")
    assert refusal(server.request("/api/answer", answer | {"option": 9})) == (409, "option-invalid")
    assert decisions(study, "open")


def test_the_token_becomes_a_cookie_through_a_tunnel_on_another_port(server):
    tunnel = {"Host": "localhost:9999"}
    first = server.request(f"/?token={server.token}", headers=tunnel, token=False)
    assert (first.status, first.headers["location"]) == (303, "http://localhost:9999/")
    assert "HttpOnly" in first.headers["set-cookie"]
    page = server.request("/", headers=tunnel | {"Cookie": first.headers["set-cookie"].split(";")[0]}, token=False)
    assert page.status == 200 and "default-src 'none'" in page.headers["content-security-policy"]


def test_no_file_outside_the_project_is_read(study, server):
    (study.folder / "private.py").write_text('"""Not for the board."""\n')
    (study.root / "link.py").symlink_to(study.folder / "private.py")
    for name in ("../private.py", study.folder / "private.py"):
        assert refusal(server.request(f"/api/details?card=file:{name}")) == (403, "path-outside")
        assert server.request("/api/canvas/move", {"card": f"file:{name}", "x": 1, "y": 1}).status == 404
    assert "Not for the board" not in server.request("/api/details?card=file:link.py").text
    assert server.request("/static/../app.py").status == 404


def test_a_port_in_use_is_named(study, server):
    error = study.refusal(f"serve --no-open --port {server.port}")
    assert f"Port {server.port} is in use" in error["message"] and "--port" in error["fix"]


def test_an_agent_that_serves_gets_an_address_that_only_views_and_the_browser_one_that_answers(study):
    study.write("../bin/browser", f'#!/bin/sh\necho "$1" > {study.folder}/opened\n')
    (study.bin / "browser").chmod(0o755)
    premise = {"id": study.json("premise 'It is so'")["id"], "status": "verified"}
    study.env |= CLAUDE | {"BROWSER": str(study.bin / "browser")}
    with Server(study, opening=True) as server:
        assert refusal(server.request("/api/premise", premise)) == (403, "view-only")
        assert "only views" in server.request("/").text
        opened = wait_for(lambda: (file := study.folder / "opened").exists() and file.read_text().strip())
        path = opened.removeprefix(server.origin)
        cookie = {"Cookie": server.request(path, token=False).headers["set-cookie"].split(";")[0]}
        assert server.request("/api/premise", premise, cookie).json["status"] == "verified"
        assert refusal(server.request(path, token=False)) == (403, "token-needed")


def test_markup_from_agents_and_files_stays_text(repo, visit):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>top.ran=1</script></svg>'
    script, quoted = "<b id=injected>.py", shlex.quote(MARKUP)
    repo.write(script, f'"""{MARKUP}"""\nprint({MARKUP!r})\nopen("plot.svg", "w").write({svg!r})\n')
    run = repo.json(f"--agent {quoted} run -- python '{script}' {quoted}")["id"]
    claim = repo.claim("plot.svg", MARKUP.replace("1", "x"))
    note = repo.json(f"canvas note {quoted} {shlex.quote(MARKUP + ' [a](javascript:window.ran=1) ![b](/c.png)')}")["id"]
    nodes = [{"id": MARKUP, "label": MARKUP, "role": "focal"}]
    edges = [{"id": "e", "from": MARKUP, "to": MARKUP, "kind": "flow", "label": MARKUP}]
    drawing = {"meta": {"version": 1, "type": "flow", "title": f'">{MARKUP}'}, "nodes": nodes, "edges": edges}
    diagram = repo.json(f"canvas diagram {shlex.quote(json.dumps(drawing))}")["id"]
    repo.cockpit(f"decide {quoted} --option {quoted} --option b --reason {quoted}")
    repo.edit(script, "print(", f"print({MARKUP!r}, ")

    def is_inert(page):
        made = page.locator("#injected, body script, img:not([src^='data:']), [onerror], a[href^=javascript]")
        return made.count() == 0 and page.evaluate("window.ran") is None

    with Server(repo) as server:
        page = visit(server)
        for card in (run, note, diagram, f"file:{script}", claim):
            page.locator(f".card[data-id='{card}'] .title").click()
            expect(page.locator("#details-body")).to_contain_text(card.removeprefix("file:"))
            assert is_inert(page)
        wait_for(lambda: page.evaluate("document.querySelector('#details img').naturalWidth") == 9)
        for decision in decisions(repo):
            repo.cockpit(f"brief {decision['id']} --output ../brief.html")
            for address in (f"{server.origin}/#brief={decision['id']}", f"file://{repo.folder}/brief.html"):
                page.goto(address)
                expect(page.locator(".brief")).to_contain_text(MARKUP)
                expect(page.locator(".option").first).to_have_css("display", "flex")
                assert is_inert(page)


def test_the_page_says_when_the_server_is_gone_and_comes_back_with_it(study, server, visit):
    page = visit(server)
    expect(cards(page, "[data-status=valid]")).to_have_count(1)
    server.stop()
    expect(page.locator(".live")).to_have_text("disconnected")
    expect(cards(page, ".claim")).to_have_count(1)
    study.edit("grade.py", "73", "74")
    server.start()
    expect(page.locator(".live")).to_have_text("live")
    expect(cards(page, "[data-status=recheck]")).to_have_count(1)


def test_a_branch_switch_half_a_file_a_torn_line_and_bad_settings_do_not_blank_it(study, server, visit):
    page, claim = visit(server), f".card[data-id={study.claim_id}]"
    study.git("checkout -qb other")
    study.write("grade.py", "def score(:\n")
    expect(page.locator(claim)).to_have_attribute("data-status", "recheck")
    expect(page.locator(".summary")).to_contain_text("other")
    page.fill("[name=comment]", "half a thought")
    study.write(".cockpit/events/torn.jsonl", '{"format": 1, "ty')
    expect(page.locator("[data-part=problems]")).to_contain_text("torn.jsonl")
    study.cockpit("premise 'It is so'")
    expect(page.locator("[data-part=waiting]")).to_contain_text("It is so")
    expect(page.locator("[name=comment]:focus")).to_have_value("half a thought")
    study.commit()
    study.git("checkout -q main")
    expect(page.locator(claim)).to_have_attribute("data-status", "valid")
    study.write(".cockpit/config.toml", "parts = [")
    expect(page.locator("body")).to_contain_text("config.toml cannot be used")
    expect(page.locator(claim)).to_be_visible()


def test_a_hundred_commits_succeed_while_it_is_open(study, server, visit):
    page = visit(server)
    expect(cards(page, ".claim")).to_have_count(1)
    for number in range(100):
        study.write("grade.py", f"def score():\n    return {73 + number // 10 % 2} / 80\n# {number}\n")
        study.commit()
    expect(cards(page, "[data-status=recheck]")).to_have_count(1)
    assert study.git("rev-list --count HEAD") == "101\n"


def test_the_watcher_logs_verdicts_with_no_page_open_and_removes_no_file_from_under_git(study, server):
    seen = set()
    for old, new, status in (("73", "74", "recheck"), ("74", "73", "valid")):
        files = set(os.listdir(folder := study.root / ".cockpit/events"))
        study.edit("grade.py", old, new)
        (added,) = wait_for(lambda files=files: set(os.listdir(folder)) - files)
        assert f'"status":"{status}"' in (folder / added).read_text()
        seen.add(added)
    assert seen <= set(os.listdir(folder))


def test_on_a_terminal_the_demo_ends_by_serving(repo):
    for name in (".cockpit/events/.keep", "judge.py", "make_typos.py", "correctors.py"):
        repo.write(name, "")
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.DEVNULL}
    assert repo.start("cockpit demo --no-serve", **terminal).wait(60) == 0
    process = repo.start("cockpit demo --port 0", **terminal)
    try:
        with open(ours) as screen:
            address = next(line.strip() for line in screen if line.startswith("http://127.0.0.1:"))
            handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            assert b'id="canvas"' in urllib.request.build_opener(*handlers).open(address).read()
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(20)
        os.close(theirs)


def test_outside_a_project_the_fleet_is_first_and_leads_to_each_live_board(study, visit):
    study.cockpit("fleet add --fleet ../ours")
    with Server(Repo(study.folder, "elsewhere", init=False), "--fleet ../ours") as server:
        page = visit(server)
        page.locator("a[href^='/board/']").first.click()
        expect(cards(page, "[data-status=valid]")).to_have_count(1)
        study.edit("grade.py", "73", "74")
        page.click("button:has-text('Restore grade.py')")
        wait_for(lambda: decisions(study, "answered"))
        assert refusal(server.request("/board/nothing/")) == (404, "project-not-found")


def test_an_input_too_large_to_hash_at_once_is_hashed_behind_the_scenes(repo):
    repo.write(".gitignore", "large.bin\n")
    with open(large := repo.root / "large.bin", "wb") as file:
        file.truncate(257 * 2**20)
    repo.write("eval.py", "open('out.json', 'w').write('{\"v\": %d}' % open('large.bin', 'rb').read(1)[0])")
    repo.run("python eval.py")
    repo.claim()
    with Server(repo), open(large, "r+b", buffering=0) as file:
        file.write(b"x")
        wait_for(lambda: '"status":"recheck"' in repo.log_text(), 40)
