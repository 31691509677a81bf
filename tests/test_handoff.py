"""`start`, `checkpoint`, `finish` and `resume`."""

import shlex
import time

import pytest
import yaml
from agent_rig import CLAUDE, CODEX, decisions, hook, unreported
from rig import Repo, wait_for

from glass_cockpit.evidence.exit_status import why_it_cannot_fail

CHECKPOINT = "checkpoint --done 'Sums work' --next 'Test products'"
QUICKLY_STALE = "[handoff]\nstale_after_minutes = 0.01\n"


@pytest.fixture
def work(repo):
    """A committed project with a test, that claude has started on. It has had no `init`."""
    repo.write("calc.py", "def add(a, b):\n    return a + b\n\n\ndef unused():\n    return 0\n")
    repo.write("check.py", "import calc\nassert calc.add(1, 2) == 3\nprint('1 passed')\n")
    repo.write("README.md", "Sums")
    repo.commit()
    repo.cockpit("start 'Build a calculator'", env=CLAUDE)
    return repo


def snapshot(repo):
    return yaml.safe_load(repo.read(".cockpit/HANDOFF.yml"))


def test_the_next_agent_learns_what_holds_what_went_stale_and_what_changed(work):
    work.write("draft.txt", "as it was at the checkpoint")
    work.cockpit(f"{CHECKPOINT} --verify 'python check.py' --attempted Division --blocker 'No spec'", env=CLAUDE)
    work.write("README.md", "Sums, and more")
    work.edit("calc.py", "return 0", "return 1")
    resumed = work.json("resume", env=CODEX)
    assert ([item["status"] for item in resumed["verified"]], resumed["changed_since"]) == (
        ["valid"],
        ["README.md", "calc.py"],
    )
    assert "python check.py" in snapshot(work)["latest"]["verification"]

    work.commit()
    work.edit("calc.py", "a + b", "b + a")
    work.run("python -c 1/0", expect=1)
    said = work.cockpit("resume", env=CODEX).stdout
    for part in ("claude", "Test products", "recheck", "calc.py: add() changed", "Division", "No spec", "work", "1/0"):
        assert part in said
    assert "still holds" not in said and "draft.txt" not in said and not snapshot(work)["latest"]["verification"]
    assert "add() changed" in work.cockpit("status").stdout
    assert "add() changed" in hook(work, "session-start", "codex")["hookSpecificOutput"]["additionalContext"]


def test_resume_serves_with_no_checkpoint_and_changes_nothing(work, tmp_path):
    work.commit()
    work.write("calc.py", "half an edit")
    before = work.git("status --porcelain")
    assert work.json("resume")["changed_since"] == ["calc.py"] and work.git("status --porcelain") == before
    clone = work.clone()
    assert clone.json("resume")["owner"] is None and not clone.git("status --porcelain")
    empty = Repo(tmp_path, "empty")
    assert empty.json("resume")["next"] is None and not (empty.root / ".cockpit").exists()


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("python -c 'import calc; print(1 / 0)'", "failed"),
        ("python -c 'import calc; print(1 / 0)' 2>&1 | tail", "failed"),
        ("true", "read nothing"),
        ("python -c 'import calc; print(1 / 0)' || true", "cannot fail"),
        ("no-such-program", "127"),
    ],
)
def test_nothing_can_be_ticked(work, line, why):
    work.call(f"cockpit {CHECKPOINT} --verify {shlex.quote(line)}", env=CLAUDE)
    resumed = work.json("resume")
    (attempt,) = resumed["attempted"]
    assert resumed["verified"] == [] and why in attempt["why"]
    assert ("ZeroDivisionError" in attempt["output"]) == ("1 / 0" in line)


def test_a_stale_failed_or_absent_run_is_not_verified(work):
    stale, failed = work.run("python check.py")["id"], work.run("false", expect=1)["id"]
    work.edit("calc.py", "a + b", "b + a")
    recorded = work.json(f"{CHECKPOINT} --verified {stale} --verified {failed}", env=CLAUDE)
    assert (recorded["verified"], len(recorded["attempted"])) == ([], 2)
    assert work.refusal(f"{CHECKPOINT} --verified R-zzzzzzzz", env=CLAUDE)["code"] == "run-not-found"


def test_a_test_that_has_failed_since_no_longer_verifies(work):
    work.write("check.py", "import calc, sys\nassert not sys.stdin.read()")
    work.cockpit(f"{CHECKPOINT} --verify 'python check.py'", env=CLAUDE)
    work.run("python check.py", expect=1, input="flaky")
    assert "failed since" in work.json("resume")["verified"][0]["reasons"][0]


@pytest.mark.parametrize(
    "arguments", ["--done Sums", "--next Test", "--done Sums --next A --next B", "--done Sums --next ' '"]
)
def test_a_checkpoint_needs_what_was_done_and_one_next_action(work, arguments):
    assert "--next" in work.refusal(f"checkpoint {arguments} --verify 'touch ran'", env=CLAUDE)["fix"]
    assert not (work.root / "ran").exists()


def test_only_the_owner_checkpoints_and_a_takeover_is_logged(work):
    work.cockpit(CHECKPOINT, env=CLAUDE)
    for other in (CODEX, CLAUDE | {"CLAUDE_CODE_SESSION_ID": "second"}, {}):
        assert "--takeover" in work.refusal(CHECKPOINT, env=other)["fix"]
        assert "--takeover" in work.refusal("start Mine", env=other)["fix"]
    work.cockpit(f"{CHECKPOINT} --agent claude")
    taken = work.json("start Mine --takeover 'It crashed'", env=CODEX)
    assert (taken["owner"], taken["next"]) == ("codex", "Test products") and "It crashed" in work.read(
        ".cockpit/HANDOFF.md"
    )
    work.cockpit("finish --done All --next Ship", env=CODEX)
    assert work.json("resume")["owner"] is None and snapshot(work)["active"] is False
    assert work.refusal(CHECKPOINT, env=CODEX)["fix"].startswith("cockpit start")


def test_a_silent_owner_is_taken_over_but_a_write_or_a_running_run_is_a_sign_of_life(work):
    running = work.start("cockpit run --agent claude -- sleep 60")
    wait_for(lambda: work.json("runs")["runs"])
    work.write(".cockpit/config.toml", QUICKLY_STALE)
    time.sleep(0.7)
    assert work.refusal("start Mine", env=CODEX)["code"] == "not-owner"
    running.terminate()
    running.wait()
    time.sleep(0.7)
    assert work.json("resume")["stale"]
    assert "silent" in work.json("start Mine", env=CODEX)["summary"]


def test_one_of_eight_racing_agents_wins(repo):
    racers = [repo.start(f"cockpit start Mine --agent agent{number}") for number in range(8)]
    assert sorted(racer.wait() for racer in racers) == [0] + [1] * 7


def test_a_cleared_context_does_not_lock_the_owner_out(work):
    hook(work, "session-start", session_id="second", source="clear")
    work.cockpit(CHECKPOINT, env=CLAUDE | {"CLAUDE_CODE_SESSION_ID": "second"})
    work.cockpit(CHECKPOINT, env=CLAUDE)
    hook(work, "session-start", session_id="third", source="startup")
    work.refusal(CHECKPOINT, env=CLAUDE | {"CLAUDE_CODE_SESSION_ID": "third"})


def test_worktrees_never_block_each_other_and_their_checkpoints_merge(work):
    work.commit()
    work.git("worktree add -q ../tree")
    tree = Repo(work.folder, "tree", init=False)
    tree.cockpit("start Docs", env=CODEX)
    for _ in range(3):
        tree.cockpit("checkpoint --done 'Docs written' --next Proofread", env=CODEX)
    tree.commit()
    work.cockpit(CHECKPOINT, env=CLAUDE)
    work.commit()
    work.git("merge -q --no-edit tree")
    assert work.json("resume")["next"] == "Test products"
    assert work.read(".cockpit/HANDOFF.md").count("Docs written") == 3
    work.git("checkout -qb third")
    assert "on branch main" in work.cockpit("resume").stdout


def test_a_checkpoint_reports_changes_and_resume_shows_answers_to_carry_out(study):
    study.cockpit("start Tuning", env=CLAUDE)
    study.edit("grade.py", "73", "74")
    study.cockpit(CHECKPOINT, env=CLAUDE)
    assert not unreported(study)
    study.cockpit(f"answer {decisions(study)[0]['id']} 1")
    assert "cockpit restore grade.py" in study.cockpit("resume").stdout


def test_the_stop_hook_asks_only_the_owner_for_an_overdue_checkpoint(work):
    assert hook(work, "stop") == {}
    work.write(".cockpit/config.toml", QUICKLY_STALE)
    time.sleep(0.7)
    assert hook(work, "stop", "codex") == {} == hook(work, "stop", session_id="second")
    assert ["cockpit checkpoint" in hook(work, "stop").get("reason", "") for _ in range(4)] == [True, True, True, False]


def test_hitting_a_limit_frees_the_handoff(work):
    hook(work, "stop-failure", session_id="second", error="overloaded")
    assert work.json("resume")["owner"] == "claude"
    hook(work, "stop-failure", error="rate_limit")
    assert "rate_limit" in work.cockpit("resume").stdout and snapshot(work)["active"] is False
    work.cockpit("start Mine", env=CODEX)


def test_text_stays_text_in_both_views(work):
    text = "one\n## Forged\n---\nactive: no\n<script>[a](b) \x1b[2J"
    work.cockpit(f"checkpoint --done {shlex.quote(text)} --next NO --state 4.10", env=CLAUDE)
    latest, history = snapshot(work)["latest"], work.read(".cockpit/HANDOFF.md")
    assert (latest["work"], latest["next_step"], latest["current_state"], snapshot(work)["active"]) == (
        text,
        "NO",
        "4.10",
        True,
    )
    assert history.count("\n## ") == 2 and r"\<script>\[a]" in history
    assert "\x1b" not in history + work.read(".cockpit/HANDOFF.yml") + work.cockpit("resume").stdout


def test_resume_is_bounded_and_cuts_only_what_it_must(work):
    for number in range(6):
        work.cockpit(f"checkpoint --done 'Step {number} {'long ' * 100}end' --next On", env=CLAUDE)
    said = work.cockpit("resume").stdout
    assert said.count("long end") == 5 and "--full" not in said
    for number in range(600):
        work.write(f"many/file{number}.txt", "new")
    many = " ".join(f"--attempted {'try' * 500} --blocker {'é' * 500}" for _ in range(30))
    work.cockpit(
        f"checkpoint --done {'d' * 19_000} --next 'The next action' --verify 'python check.py' {many}", env=CLAUDE
    )
    for number in range(600):
        work.write(f"many/file{number}.txt", "newer")
    said = work.cockpit("resume").stdout
    assert 3000 < len(said) < 4000 and all(part in said for part in ("The next action", "still holds", "resume --full"))
    assert "d" * 19_000 in work.cockpit("resume --full").stdout and len(work.json("resume")["changed_since"]) == 600
    history = work.read(".cockpit/HANDOFF.md")
    (work.root / ".cockpit/HANDOFF.md").unlink()
    work.cockpit("resume")
    assert history == work.read(".cockpit/HANDOFF.md") and history.index("Step 5") < history.index("Step 0")


@pytest.mark.parametrize(
    ("line", "is_masked"),
    [
        *((line, True) for line in ("t; u", "t\nu", "t &", "(t || true)", "t || true # ok", "t || /bin/true")),
        *((line, True) for line in ("t; echo $? >&2", "sh -c 't | tail'", "cd a && sh -c 't || :'", "echo README.md")),
        *((line, False) for line in ("t && u", "t 2>&1 | tail", "cd a; A=1 t", "set -e; t; u", "t || exit 1", "t;")),
        *((line, False) for line in ("python -c 'a; b'", r"find . -exec t {} \;", "t &> log", "t &&\nu", "t # a; b")),
    ],
)
def test_a_line_that_can_hide_a_failure_verifies_nothing(line, is_masked):
    assert bool(why_it_cannot_fail(["bash", "-o", "pipefail", "-c", line])) == is_masked


def test_switching_branch_changes_neither_the_owner_nor_the_last_checkpoint(work):
    work.git("checkout -qb side")
    work.cockpit(CHECKPOINT, env=CLAUDE)
    work.commit()
    work.git("checkout -q main")
    assert "on branch side" in work.cockpit("resume").stdout
    assert work.refusal("start Mine", env=CODEX)["code"] == "not-owner"
    work.cockpit("start Again", env=CLAUDE)
    work.commit()
    work.git("checkout -q side")
    work.cockpit("finish --done All --next Ship", env=CLAUDE)
    work.commit()
    work.git("checkout -q main")
    assert work.json("start Mine", env=CODEX)["owner"] == "codex"


def test_start_shows_what_an_agent_left_with_no_checkpoint(work):
    work.write("calc.py", "half an edit")
    work.commit()
    hook(work, "stop-failure", error="rate_limit")
    said = work.cockpit("start Mine", env=CODEX).stdout
    assert all(part in said for part in ("Build a calculator", "rate_limit", "calc.py"))


def test_neither_a_checkpoint_nor_a_close_reports_what_predates_its_session(study):
    study.edit("grade.py", "73", "74")
    hook(study, "session-start", source="startup")
    study.cockpit("start Docs", env=CLAUDE)
    study.write("README.md", "new")
    assert study.json(CHECKPOINT, env=CLAUDE)["reported"] == ["README.md"] and "grade.py" in unreported(study)

    study.cockpit("init --only sessions --agents none --no-hooks")
    study.write("README.md", "newer")
    study.write("session-logs/24-01-01-001-docs.md", "The README is written.")
    study.cockpit("close --park", env=CLAUDE)
    assert unreported(study).endswith("no report: grade.py")
