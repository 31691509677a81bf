"""`init`, `status`, `check`'s options, `next`, `new` and the pre-push hook, on a project with sessions."""

import os
import pty
import subprocess
import time

import pytest
from session_rig import EXPORT, LOGIN, PROMPTS, SEARCH, STATE, Sessions, prompt

from glass_cockpit.sessions.scaffold import scaffold


@pytest.fixture
def project(tmp_path):
    return Sessions(tmp_path).start_project()


def test_a_fresh_project_warns_until_its_first_prompt_is_written_and_closes_cleanly(tmp_path):
    fresh = Sessions(tmp_path)
    fresh.cockpit("init --only sessions --no-hooks")
    assert fresh.problems() == dict.fromkeys(("session-log-missing", "prompt-unedited", "uncommitted-state"), "warn")
    fresh.edit(fresh.state()["next_prompt"], "## Context", "It greets.\n\n## Context")
    assert "prompt-unedited" not in fresh.problems()
    assert "with no commits" in (said := fresh.cockpit("status").stdout) and "Focus" not in said
    fresh.new_log()
    assert "warn" not in (said := fresh.cockpit("close --park").stdout) and "Commit the session files" in said
    fresh.commit()
    fresh.cockpit("check --strict")


def test_a_casp_project_keeps_its_folders(project):
    project.set(logs_dir="notes", sessions_dir="plans")
    project.edit(LOGIN, "session-logs", "notes")
    project.edit(STATE, PROMPTS, "plans")
    for old, new in (("cockpit", "casp"), ("session-logs", "notes"), (PROMPTS, "plans")):
        project.git(f"mv {old} {new}")
    files = scaffold(str(project.root))
    assert {path.partition("/")[0] for path in files} == {"casp"} and b"`plans/`" in files["casp/README.md"]
    for path, content in files.items():
        project.write(path, content)
    project.commit()
    assert project.findings() == []
    assert project.new_log().startswith("notes/")
    assert project.json("new prompt --slug billing")["path"] == "plans/BILLING.md"
    assert project.json("close")["next_prompt"] == "plans/PHASE-EXPORT.md"
    assert not (project.root / "cockpit").exists()
    project.write("casp/state.json", None)
    assert "casp/state.json" in scaffold(str(project.root))


def test_status_shows_the_whole_picture(project):
    project.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1.2"\n')
    project.write("cockpit/now.md", "## Current focus\n\nLogin works.\n")
    project.write("cockpit/roadmap.md", "## Now — Next 3\n\n1. Find things\n")
    os.utime(project.root / "pyproject.toml", (0, time.time() - 3 * 3600))
    screen = project.cockpit("status").stdout
    expected = [
        "shop 1.2",
        f"main at {project.head()[:8]}",
        "no remote",
        "pyproject.toml (3 hours ago)",
        "Shipped login",
    ]
    expected += [f"search: {SEARCH} (queued)", "Make it work.", "Login works.", "1. Find things", "[uncommitted-state]"]
    assert [words for words in expected if words not in screen] == []
    data = project.json("status")
    assert (data["session"]["next_phase"], len(data["commits"])) == ("search", 2)


def test_status_counts_unpushed_commits_on_a_branch_that_has_no_upstream(project):
    clone = project.clone()
    clone.git("checkout -qb side")
    clone.commit()
    assert "1 commit not pushed, no upstream" in clone.cockpit("status").stdout


def test_status_stays_on_one_screen_however_much_there_is(project):
    long = "word " * 2000
    for number in range(12):
        project.git(f"commit -q --allow-empty -m '{long}'")
        project.write(f"{PROMPTS}/P{number}.md", prompt("shipped"))
    project.write(SEARCH, prompt() + f"{long}\n" * 50)
    project.write("cockpit/now.md", f"## Current focus\n{long}")
    project.write("cockpit/roadmap.md", "## Now\n" + f"- {long}\n" * 50)
    screen = project.cockpit("status").stdout
    assert len(screen) < 4500 and screen.count("\n") < 40


@pytest.mark.parametrize(("options", "coloured"), [("", True), ("--plain", False)])
def test_plain_has_no_colour_even_on_a_terminal(project, options, coloured):
    master, slave = pty.openpty()
    project.cockpit(f"status {options}", capture_output=False, stdout=slave, stderr=subprocess.PIPE)
    assert (b"\x1b[" in os.read(master, 4096)) == coloured


def test_reading_writes_nothing_and_imports_no_library(project):
    project.cockpit("init --only sessions --no-hooks")
    before = project.files()
    for command in ("status", "check", "check --at HEAD", "check --fix", "next"):
        imported = project.cockpit(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert [
            name for name in ("yaml", "tomllib", "msgspec", "blake3", "sqlite3", " inspect") if name in imported
        ] == []
    assert project.files() == before


def test_quiet_prints_only_a_failing_check_and_no_git_asks_nothing_of_git(project):
    project.set(last_commit="0123456")
    assert project.cockpit("check --quiet --no-git").stdout == ""
    assert "→ fix cockpit check --fix" in project.cockpit("check --quiet", expect=1).stdout
    statuses = {finding["rule"]: finding["status"] for finding in project.json("check --no-git")["findings"]}
    assert {statuses[rule] for rule in ("last-commit-unknown", "unrecorded-work", "uncommitted-state")} == {"na"}


def test_at_judges_a_commit_by_its_own_files_and_history(project):
    good = project.head()
    project.write(SEARCH, None)
    project.commit()
    project.write(SEARCH, prompt())
    assert project.problems("--at HEAD") == {"next-prompt-missing": "fail"}
    assert project.problems(f"--at {good}") == {}
    assert project.problems(f"--at {good}~") == {"state-invalid": "unknown"}
    for options in ("--at nothing", "--at=--all", "--at HEAD:app.py", "--at HEAD --fix"):
        project.refusal(f"check {options}", expect=2)


def test_next_prints_the_prompt_and_refuses_while_a_rule_fails(project):
    assert project.cockpit("next").stdout == project.read(SEARCH)
    project.set(next_phase="export")
    refused = project.cockpit("next", expect=1)
    assert refused.stdout == "" and "next-phase-mismatch" in refused.stderr and EXPORT in refused.stderr


def test_new_prompt_is_queued_and_never_overwrites(project):
    assert project.json("new prompt 4.6-billing")["path"] == f"{PROMPTS}/4.6-BILLING.md"
    assert (project.state()["next_phase"], project.state()["phases_queued"][-1]) == ("search", "4.6-billing")
    before = project.files()
    for slug in ("4.6-billing", "--slug search", "Phase_Login"):
        assert project.refusal(f"new prompt {slug}")["code"] == "file-exists"
    for words in ("prompt", "prompt ../up", "log a/b", "log a --slug b", f"log {'x' * 300}", "log --slg a"):
        assert project.refusal(f"new {words}", expect=2)["code"] == "usage"
    assert project.files() == before


def test_logs_are_numbered_by_the_day_and_come_after_the_last_session(project):
    day = time.strftime("%y-%m-%d")
    assert [project.new_log("a"), project.new_log("a")] == [f"session-logs/{day}-00{n}-a.md" for n in (1, 2)]
    project.set(last_session_id="99-01-01-999-abroad")
    assert project.new_log("été") == "session-logs/99-01-01-1000-été.md"


def test_the_projects_own_templates_win(project):
    project.write("cockpit/templates/session-prompt.md", "# Ours: <id>-<slug>\n")
    project.write("cockpit/templates/session-log.md", "# Ours: YY-MM-DD-NNN\n")
    assert project.read(project.json("new prompt billing")["path"]) == "---\nstatus: queued\n---\n\n# Ours: billing\n"
    log = project.new_log()
    project.cockpit("close --next billing")
    assert project.read(log) == f"---\nphase: search\n---\n\n# Ours: {log[13:25]}\nIt works.\n"
    assert project.problems()["prompt-unedited"] == "warn"
    project.cockpit("new log more")
    assert project.refusal("close")["code"] == "log-unedited"


def test_an_audit_brief_covers_its_segments_paths(project):
    project.write("cockpit/architecture.md", "| Id | Paths |\n|-|-|\n| A1 | `app.py` |\n| A2 | `docs/` |\n")
    first, second = (project.json(f"new audit {words}")["path"] for words in ("a2", "--slug A2"))
    assert first != second and "Paths: `docs/`\n" in project.read(first) and "read-only" in project.read(first)
    assert SEARCH in project.json("new audit")["text"]
    assert "A1, A2" in project.refusal("new audit Z9")["fix"]


def test_without_a_state_the_commands_say_how_to_start(repo):
    for command in ("next", "new log a", "close", "unship a --why b"):
        assert repo.refusal(command)["fix"] == "cockpit init --only sessions"
    assert os.listdir(repo.root) == [".git"]


def test_the_pre_push_hook_judges_each_pushed_tip_and_not_the_work_tree(project):
    project.write(".git/hooks/pre-push", '#!/bin/sh\nexec cockpit hook pre-push "$@"\n')
    (project.root / ".git/hooks/pre-push").chmod(0o755)
    project.git("init -q --bare ../remote.git")
    project.git("branch before-sessions HEAD~")
    project.git("checkout -qb drifted")
    project.set(next_phase="export")
    project.commit()
    project.git("tag old")
    project.git("checkout -q main")
    refused = project.call("git push ../remote.git main drifted", expect=1).stderr
    assert "drifted fails" in refused and "next-phase-mismatch" in refused and "main fails" not in refused
    project.write(STATE, "broken, and not committed")
    for refs in ("main before-sessions old", ":before-sessions", "main"):
        project.git(f"push -q ../remote.git {refs}")
