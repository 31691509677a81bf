"""Review as people and agents meet it: when it runs, how long a finding lasts, and what it puts in doubt."""

import asyncio
import os

import pytest
from agent_rig import CLAUDE, connect, hook, install_pre_commit

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.project.reviewing import file_findings, findings_between
from glass_cockpit.project.view import Project

STRICT, LOOSE = "answer == meant", "answer.lower() == meant.lower()"
OCR = {"OCR_LLM_URL": "http://127.0.0.1:9", "OCR_LLM_TOKEN": "token", "OCR_LLM_MODEL": "model"}


@pytest.fixture
def graded(repo):
    """Two claims. Only the first rests on the grader."""
    repo.write("judge.py", f"def is_correct(answer, meant):\n    return {STRICT}\n\n\ndef size():\n    return 8\n")
    for name, value in (("graded", "int(judge.is_correct('a', 'a'))"), ("sized", "judge.size()")):
        repo.write(f"{name}.py", f"import json, judge\njson.dump({{'v': {value}}}, open('{name}.json', 'w'))\n")
        repo.run(f"python {name}.py")
        repo.claim(f"{name}.json#v")
    repo.commit()
    return repo


def findings(repo, options="", **more):
    return [(f["rule"], f["path"], f["line"]) for f in repo.json(f"review {options}", **more)["findings"]]


def doubts(repo):
    return [(claim["status"], claim["in_doubt"]) for claim in repo.claims()]


def test_the_demos_loosened_grader_is_found_and_puts_four_claims_in_doubt(repo):
    repo.cockpit("demo study --break")
    (found,) = repo.json("review", cwd="study")["findings"]
    assert (found["rule"], found["path"], found["line"], found["severity"]) == ("loosened-match", "judge.py", 5, "high")
    assert found["claims"] == [c["id"] for c in repo.json("claims", cwd="study")["claims"] if c["status"] == "recheck"]
    assert "4 claims in doubt" in repo.cockpit("status", cwd="study").stdout
    repo.cockpit("demo study --restore")
    assert findings(repo, "--all", cwd="study") == []


def test_a_committed_change_is_reviewed_against_what_the_runs_used(graded):
    graded.edit("judge.py", STRICT, LOOSE)
    graded.commit()
    assert findings(graded) == [("loosened-match", "judge.py", 2)]
    assert doubts(graded) == [("recheck", True), ("valid", False)]
    assert graded.git("status --short") == ""
    graded.run("python graded.py")
    assert doubts(graded) == [("valid", True), ("valid", False)]


@pytest.mark.parametrize("seen_by", ["report", "stop", "commit"])
def test_a_finding_lasts_as_long_as_its_line(graded, seen_by):
    graded.edit("judge.py", "    return 8", "    return eval('4 + 4')")
    if seen_by == "commit":
        graded.run("python sized.py")
        install_pre_commit(graded)
        said = graded.call("git commit -am work").stderr
    else:
        said = hook(graded, "stop")["reason"] if seen_by == "stop" else graded.cockpit("report Edited").stdout
    assert "judge.py:6: eval() runs text as code" in said
    graded.run("python sized.py")
    graded.cockpit(f"claim 'It holds' --cite sized.json#v --amend {graded.claims()[1]['id']}")
    graded.edit("judge.py", "def size", "# How many.\ndef size")
    graded.commit()
    clone = graded.clone()
    assert findings(clone) == [("eval", "judge.py", 7)]
    assert doubts(clone) == [("valid", False), ("valid", True)]
    clone.edit("judge.py", "eval('4 + 4')", "8")
    assert findings(clone) == []


def test_a_finding_about_a_removed_line_ends_when_the_line_is_back(graded):
    graded.write("test_a.py", whole := "def test_a():\n    assert f()\n    assert g()\n")
    graded.commit()
    graded.edit("test_a.py", "    assert g()\n", "")
    graded.cockpit("report Edited")
    graded.commit()
    assert findings(graded) == [("weakened-test", "test_a.py", 1)]
    graded.write("test_a.py", whole)
    assert findings(graded) == []


def test_a_brief_can_review_versions_that_are_no_longer_on_the_disk(graded):
    project, strict = Project(Checkout(str(graded.root)), Actor("test")), graded.read("judge.py")
    (found,) = findings_between(project, "judge.py", strict.encode(), strict.replace(STRICT, LOOSE).encode())
    assert (found.rule, found.function) == ("loosened-match", "is_correct")
    assert file_findings(project, "judge.py") == []


def test_a_claim_that_holds_but_is_in_doubt_gives_one_warning(graded):
    graded.cockpit("review add judge.py 6 'Not measured'")
    (warning,) = [found for found in graded.json("check")["findings"] if found["rule"] == "claim-in-doubt"]
    assert (warning["status"], warning["line"]) == ("warn", 6) and "1 claim in doubt" in warning["message"]


def test_a_test_that_moved_to_another_file_was_not_removed(repo):
    first, second = "def test_a():\n    assert f()\n", "def test_b():\n    assert g()\n"
    repo.write("test_a.py", first + second)
    repo.commit()
    repo.write("test_a.py", first)
    assert findings(repo) == [("weakened-test", "test_a.py", 2)]
    repo.write("test_b.py", second)
    assert findings(repo) == []


def test_only_changed_lines_count_unless_all_are_asked_for(repo):
    repo.write("old.py", "x = eval(y)\nz = 1\nw = 2\n")
    repo.write("ruff.toml", "this is [ not toml")
    repo.write("ruff.py", "raise SystemExit('the project was imported')\n")
    repo.commit()
    repo.git("mv old.py new.py")
    repo.edit("new.py", "w = 2\n", "w = 2\nexec(z)\n")
    assert findings(repo) == [("eval", "new.py", 4)]
    assert findings(repo, "--all") == [("eval", "new.py", 1), ("eval", "new.py", 4)]


def test_a_comment_or_a_setting_silences_a_finding(repo):
    lines = ["eval(a)  # cockpit: ignore", "# cockpit: ignore[eval]", "eval(b)", "eval(c)  # cockpit: ignore[todo]"]
    repo.write("a.py", "\ufeff".encode() + "\r\n".join(lines).encode())
    assert findings(repo) == [("eval", "a.py", 4)]
    repo.write(".cockpit/config.toml", "[rules]\neval = 'off'\n")
    assert findings(repo) == []


def test_a_file_that_cannot_be_read_spoils_only_itself(repo):
    spoilt = {"a.py": "def (:\n", "b.js": "eval(x);" * 999, "c.py": b"\0\1", "d.py": "x = 1" + " + 1" * 90_000}
    for name, content in (spoilt | {"fine.py": "eval(x)\n"}).items():
        repo.write(name, content)
    os.symlink("loop.py", repo.root / "loop.py")
    answer = repo.json("review")
    assert [found["path"] for found in answer["findings"]] == ["fine.py"]
    assert {found["path"] for found in answer["problems"]} == {*spoilt}


def test_an_agent_records_a_finding_of_its_own(graded):
    async def act():
        async with connect(graded) as agent:
            assert "1 claim in doubt" in await agent("cockpit_review", path="judge.py", line=6, message="Not measured")
            assert "Not measured  [recorded, by claude" in await agent("cockpit_review")

    asyncio.run(act())
    graded.cockpit("review add judge.py 2 'A nit' --severity low", env=CLAUDE)
    assert doubts(graded) == [("valid", False), ("valid", True)]
    assert graded.refusal("review add judge.py 99 Wrong")["code"] == "line-not-found"
    assert graded.refusal("review add ../home/.gitconfig 1 Wrong")["code"] == "file-not-found"


def fake_ocr(repo, script):
    (repo.bin / "ocr").write_text(f"#!/bin/sh\nenv > {repo.folder}/called\n{script}\n")
    (repo.bin / "ocr").chmod(0o755)
    return repo.folder / "called"


def test_ocr_runs_only_when_it_is_configured_and_a_review_is_asked_for(graded):
    called = fake_ocr(graded, """echo '{"comments": []}' > "$5" """)
    graded.edit("judge.py", STRICT, LOOSE)
    (graded.home / ".opencodereview").mkdir()
    (graded.home / ".opencodereview/config.json").write_text('{"language": "English"}')
    assert "no model configured" in graded.cockpit("review", env={"OCR_LLM_MODEL": "model"}).stdout
    for command in ("status", "claims", "report Edited", "hook stop", "hook pre-commit"):
        graded.cockpit(command, env=OCR)
    assert not called.exists()
    assert "sent the changes" in graded.cockpit("review", env=OCR | {"ANTHROPIC_MODEL": "other"}).stdout
    assert "ANTHROPIC" not in called.read_text() and "OCR_NO_UPDATE=1" in called.read_text()


@pytest.mark.parametrize(
    ("script", "said"),
    [(None, "is not on PATH"), ("exit 3", "exit status 3"), ("echo [ > $5", "no review"), ("sleep 60", "no answer")],
)
def test_the_built_in_findings_come_whatever_happens_to_ocr(repo, script, said):
    repo.write("a.py", "eval(x)\n")
    if script:
        fake_ocr(repo, script)
    answer = repo.json("review", env=OCR | {"COCKPIT_TOOL_SECONDS": "1"})
    assert [found["rule"] for found in answer["findings"]] == ["eval"]
    assert said in answer["notes"][0]
