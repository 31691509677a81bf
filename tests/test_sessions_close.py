"""`close` and `unship`, and one verdict wherever the result is checked."""

import shutil
import sys

import pytest
from agent_rig import CLAUDE, CODEX
from session_rig import EXPORT, FIRST_LOG, LOGIN, PROMPTS, SEARCH, STATE, Sessions, prompt

# The real command, killed as it is about to put its Nth file in place. It runs with -B, or bytecode would count.
KILLED = """
import os, sys
from glass_cockpit.cli.main import main
left = int(sys.argv.pop(1))
def watch(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and (left := left - 1) < 0:
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
main()
"""


@pytest.fixture
def project(tmp_path):
    return Sessions(tmp_path).start_project()


def kill(project, writes, command):
    project.call([sys.executable, "-Bc", KILLED, str(writes), *command.split()], expect=-9)


def ship(project, work="app.py", options=""):
    project.write(work, f"# {project.state()['next_phase']}\n")
    project.commit()
    project.new_log()
    project.cockpit(f"close {options}")
    project.commit()


def test_close_ships_the_prompt_and_moves_every_pointer_with_no_commit_of_its_own(project):
    project.write("app.py", "search = True\n")
    project.write("drizzle/0000_index.sql", "")
    log, head = project.new_log("search"), project.head()
    assert project.json("close --next export")["written"] == [SEARCH, log, STATE]
    state = project.state()
    assert state["updated_at"][2:] == log.split("/")[1][:8]
    assert (state["current_phase"], state["next_phase"], state["next_prompt"]) == ("search", "export", EXPORT)
    assert (state["phases_shipped"], state["phases_queued"]) == (["login", "search"], ["export"])
    assert (f"session-logs/{state['last_session_id']}.md", state["last_commit"]) == (log, head)
    assert state["migrations_applied"] == ["0000_index"]
    assert f"status: shipped\nsession_log: {log}\n" in project.read(SEARCH)
    assert "\nphase: search\n" in project.read(log)
    assert project.head() == head
    project.commit()
    project.cockpit("check --strict")


@pytest.mark.parametrize(
    ("prepare", "options", "code"),
    [
        (lambda project: project.git("clean -fdq"), "", "no-new-log"),
        (lambda project: project.edit(project.log, "It works.", ""), "", "log-unedited"),
        (lambda project: project.write(project.log, "## What shipped\r\n"), "--unfinished", "log-unedited"),
        (lambda project: project.write(project.log, ""), "", "log-unedited"),
        (None, "--next nothing", "next-prompt-missing"),
        (None, "--next login", "next-prompt-closed"),
        (None, "--next search", "next-is-current"),
        (None, "--park", "parked-with-queue"),
        (lambda project: project.write(EXPORT, None), "", "next-prompt-missing"),
        (lambda project: project.set(next_phase="export"), "", "next-phase-mismatch"),
        (lambda project: project.set(next_phase="signup", next_prompt=LOGIN), "", "next-prompt-closed"),
        (lambda project: project.edit(STATE, "]\n}", "],\n}"), "", "state-invalid"),
        (lambda project: project.edit(LOGIN, FIRST_LOG, "lost.md"), "", "shipped-log-missing"),
        (lambda project: project.edit(project.log, "<phase-id>", "[oops"), "", "file-unreadable"),
        (lambda project: project.edit(project.log, "<phase-id>", "export"), "", "log-names-other-phase"),
    ],
)
def test_a_refused_close_writes_nothing(project, prepare, options, code):
    project.log = project.new_log()
    shutil.rmtree(project.root / ".cockpit")
    if prepare:
        prepare(project)
    before = project.files()
    assert project.refusal(f"close {options}")["code"] == code
    assert project.files() == before


def test_a_dry_run_and_a_mistyped_flag_write_nothing(project):
    project.new_log()
    before = project.files()
    assert project.json("close --dry-run")["next_prompt"] == EXPORT
    for options in ("--dryrun", "--dry", "--park --next export", "--park --unfinished"):
        assert project.refusal(f"close {options}", expect=2)["code"] == "usage"
    assert project.files() == before


def test_an_unfinished_phase_stays_next_and_keeps_each_of_its_logs(project):
    first = project.new_log()
    project.cockpit("close --unfinished")
    assert (project.state()["next_phase"], project.state()["phases_shipped"]) == ("search", ["login"])
    assert project.json("next")["status"] == "in-progress"
    assert project.refusal("close")["code"] == "no-new-log"
    second = project.new_log()
    project.cockpit("close")
    assert f"session_log: [{first}, {second}]" in project.read(SEARCH)


def test_a_close_ends_the_handoff_and_its_owner_may_still_finish(project):
    project.cockpit("start Search", env=CLAUDE)
    project.cockpit("checkpoint --done Half --next 'The rest'", env=CLAUDE)
    project.cockpit("start 'The rest' --takeover Gone", env=CODEX)
    project.new_log()
    project.cockpit("close", env=CODEX)
    assert "The rest  [said before the session was closed]" in project.cockpit("resume").stdout
    assert project.refusal("finish --done All --next Export", env=CLAUDE)["code"] == "not-started"
    project.cockpit("finish --done All --next Export", env=CODEX)
    assert not project.json("resume")["closed_since"]
    project.cockpit("start Export", env=CODEX)
    project.new_log()
    project.cockpit("close", env=CODEX)
    assert project.json("start More", env=CLAUDE)["before"] == []


def test_a_log_that_lists_two_phases_ships_both(project):
    project.edit(project.new_log(), "<phase-id>", "[search, export]")
    assert project.json("close --park")["shipped"] == ["search", "export"]
    assert (project.state()["next_prompt"], project.state()["phases_queued"]) == (None, [])
    assert "shipped" in project.read(EXPORT)


def test_a_session_that_began_parked_can_draft_the_next_prompt_without_shipping_it(project):
    ship(project)
    ship(project, options="--park")
    assert project.refusal("next")["code"] == "parked"
    project.cockpit("new prompt billing")
    project.new_log()
    closed = project.json("close --next billing")
    assert (closed["shipped"], closed["next_phase"]) == ([], "billing")


def test_by_default_a_slice_comes_before_its_parent(project):
    project.write(f"{PROMPTS}/CSV.md", prompt(parent_prompt=EXPORT, next_after="search"))
    project.set(phases_queued=["search", "export", "csv"])
    project.new_log()
    assert project.json("close")["next_phase"] == "csv"


@pytest.mark.parametrize("writes", [1, 2, 3, 4])
def test_after_a_killed_close_check_says_so_and_close_completes_that_close(project, writes):
    project.write(f"{PROMPTS}/BILLING.md", prompt())
    project.new_log()
    kill(project, writes, "close --next billing")
    fixes = [finding["fix"] for finding in project.findings()]
    assert fixes[0].startswith("cockpit close" if writes < 4 else "git add")
    assert ("fail" in project.problems().values()) == (writes in (2, 3))
    project.cockpit("close")
    assert (project.state()["phases_shipped"], project.state()["next_phase"]) == (["login", "search"], "billing")
    project.commit()
    project.cockpit("check --strict")
    assert ".draft" not in project.git("ls-files")
    assert project.refusal("close")["code"] == "no-new-log"


def test_a_killed_unfinished_close_is_not_completed_as_a_shipped_one(project):
    project.new_log()
    kill(project, 2, "close --unfinished")
    assert project.json("close")["shipped"] == []


@pytest.mark.parametrize("lost", [[STATE], [SEARCH], [STATE, SEARCH]])
def test_a_close_of_which_only_part_was_kept_is_noticed_and_completed(project, lost):
    project.new_log()
    project.cockpit("close")
    closed = project.files()
    project.call(["git", "checkout", "--", *lost])
    assert project.findings()[0]["fix"].startswith("cockpit close")
    project.cockpit("close")
    assert project.files() == closed


def test_of_two_closes_at_once_one_ships(project):
    project.new_log()
    both = [project.start("cockpit close") for _ in range(2)]
    assert sorted(process.wait() for process in both) == [0, 1]
    assert project.state()["phases_shipped"] == ["login", "search"]


def test_one_verdict_in_every_kind_of_checkout(project):
    ship(project)
    expected = project.json("check --strict")
    project.git("worktree add -q ../linked")
    for other in (
        project.clone(),
        project.clone("--depth 1", "shallow"),
        Sessions(project.folder, "linked", init=False),
    ):
        assert other.json("check --strict") == expected
    assert project.json("check --strict", cwd=PROMPTS) == expected


@pytest.mark.parametrize("landing", [["merge -q --squash side", "commit -qm squashed"], ["rebase -q main side"]])
def test_one_verdict_after_the_closed_commit_is_squashed_or_rebased_away(project, landing):
    project.git("checkout -qb side")
    ship(project)
    expected = project.json("check --strict")
    project.git("checkout -q main")
    project.write("other.py", "")
    project.commit()
    for step in landing:
        project.git(step)
    clone = project.clone("--single-branch")
    clone.call(f"git cat-file -e {clone.state()['last_commit']}", expect=1)
    assert project.json("check --strict") == clone.json("check --strict") == expected
    assert "fail" not in project.clone("--depth 1", "shallow").problems().values()
    clone.set(last_commit="0123456")
    assert clone.problems()["last-commit-unknown"] == "fail"


def test_one_verdict_in_a_sub_project_whatever_its_neighbours_commit(tmp_path):
    top = Sessions(tmp_path)
    inner = Sessions(tmp_path, "repo/apps/a [shop]", init=False).start_project()
    ship(inner)
    top.write("apps/other/main.py", "")
    top.commit()
    top.write("apps/other/cockpit/now.md", "")
    assert inner.findings() == inner.findings("--at HEAD") == top.clone().findings("--repo 'apps/a [shop]'") == []
    inner.write("cockpit/now.md", "")
    assert inner.findings()[0]["path"] == "cockpit/now.md"


def test_what_a_shallow_clone_cannot_see_is_unknown(project):
    project.write("app.py", "pass")
    project.commit()
    shallow = project.clone("--depth 1")
    assert shallow.problems() == {"last-commit-unknown": "unknown", "unrecorded-work": "unknown"}
    assert shallow.json("check --fix")["mended"] == []
    shallow.follow(shallow.findings()[0]["fix"])
    assert shallow.problems() == project.problems() == {"unrecorded-work": "warn"}


@pytest.mark.parametrize("lack", ["repository", "program"])
def test_without_git_sessions_work_and_say_so(tmp_path, lack):
    folder = Sessions(tmp_path, init=lack == "program").start_project(commit=False)
    folder.env["PATH"] = str(folder.bin)
    assert folder.problems() == dict.fromkeys(
        ("last-commit-unknown", "unrecorded-work", "uncommitted-state"), "unknown"
    )
    assert "no git" in folder.cockpit("status").stdout
    folder.new_log()
    folder.cockpit("close")
    assert "last-commit-unknown" not in folder.problems()
    assert folder.json("unship search --why Slow")["commits"] == []
    assert folder.findings("--no-git") == []


def test_unship_makes_the_phase_next_says_why_and_lists_only_its_commits(project):
    before = project.head()
    ship(project, "search.py")
    commits = project.git(f"rev-list {before}..").split()
    ship(project, "export.py")
    head = project.head()
    reply = project.json("unship PHASE-SEARCH --why 'It finds nothing:\n---\nstatus: x'")
    assert [commit["id"] for commit in reply["commits"]] == commits
    state = project.state()
    assert (state["next_phase"], state["next_prompt"], state["phases_queued"]) == ("search", SEARCH, ["search"])
    assert (state["current_phase"], state["phases_shipped"]) == ("export", ["login", "export"])
    assert "It finds nothing" in project.cockpit("next").stdout
    assert (project.head(), project.git("diff --name-only").split()) == (head, [STATE, SEARCH])
    assert project.refusal("unship search --why Again")["code"] == "phase-not-shipped"
    assert project.refusal("close")["code"] == "no-new-log"
    ship(project, "search.py")
    project.cockpit("check --strict")


def test_unship_finds_a_prompt_through_its_log_or_else_writes_one(project):
    project.edit(FIRST_LOG, "login", "0.1-login")
    project.set(phases_shipped=["prototype", "0.1-login"], current_phase="0.1-login")
    assert project.json("unship 0.1-login --why Slow")["next_prompt"] == LOGIN
    assert project.json("unship prototype --why Slow")["next_prompt"] == f"{PROMPTS}/PROTOTYPE.md"
    assert project.state()["phases_queued"] == ["prototype", "0.1-login", "search", "export"]
    assert project.state()["current_phase"] is None
    assert project.findings("--no-git") == []


def test_a_killed_unship_fails_the_check_and_can_be_run_again(project):
    project.new_log()
    kill(project, 1, "unship login --why Slow")
    assert project.problems()["next-prompt-closed"] == "fail"
    project.cockpit("unship login --why Slow")
    assert project.json("next")["path"] == LOGIN


def test_a_phase_under_two_names_ships_once_and_the_queue_moves_on(tmp_path):
    project = Sessions(tmp_path).start_project()
    project.set(next_phase="finding-things")
    project.new_log()
    assert project.json("close")["next_phase"] == "export" and project.state()["phases_queued"] == ["export"]


def test_a_queued_phase_whose_prompt_is_shipped_fails(tmp_path):
    project = Sessions(tmp_path).start_project()
    project.write(EXPORT, prompt("shipped", session_log=FIRST_LOG))
    assert project.problems()["phase-duplicated"] == "fail"
