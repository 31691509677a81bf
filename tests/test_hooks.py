"""The hooks that agents' clients call."""

import fcntl
import json
import shlex
import subprocess

import pytest
from agent_rig import CLAUDE, decisions, hook

NAMES = ["session-start", "stop", "stop-failure"]


def test_a_turn_cannot_end_until_its_changes_are_reported(study):
    assert hook(study, "stop") == {}
    study.edit("grade.py", "73", "74")
    answer = hook(study, "stop")
    assert answer["decision"] == "block" and "grade.py" in answer["reason"] and study.claim_id in answer["reason"]
    study.call(shlex.split(answer["reason"].partition("or run: ")[2]), env=CLAUDE)
    assert hook(study, "stop") == {}


def test_it_blocks_three_times_for_one_set_of_changes(study):
    study.write("a.txt", "one")
    assert [bool(hook(study, "stop")) for _ in range(5)] == [True, True, True, False, False]
    study.write("a.txt", "two")
    assert hook(study, "stop")


def test_changes_that_never_hold_still_do_not_trap_an_agent(study):
    def stop_after(number):
        study.write("server.out", str(number))
        return bool(hook(study, "stop"))

    assert not all(map(stop_after, range(8)))


def test_changes_that_predate_a_session_are_not_put_on_it(study):
    study.write("theirs.txt", "left behind")
    hook(study, "session-start", source="startup")
    assert hook(study, "stop") == {}
    study.write("ours.txt", "new")
    hook(study, "session-start", source="compact")
    reason = hook(study, "stop")["reason"]
    assert "theirs.txt" not in reason and reason.endswith(" ours.txt")
    study.write("theirs.txt", "edited")
    assert "theirs.txt" in hook(study, "stop")["reason"]


@pytest.mark.parametrize(
    ("client", "context", "block"),
    [
        ("claude", "hookSpecificOutput", ["decision", "reason"]),
        ("codex", "hookSpecificOutput", ["decision", "reason"]),
        ("gemini", "hookSpecificOutput", ["decision", "reason"]),
        ("cursor", "additional_context", ["followup_message"]),
        ("vscode", "hookSpecificOutput", ["hookSpecificOutput"]),
    ],
)
def test_each_client_is_answered_in_its_own_shape(study, client, context, block):
    started = hook(study, "session-start", client)
    assert list(started) == [context] and "1 valid" in json.dumps(started)
    study.write("a.txt", "new")
    assert list(hook(study, "stop", client)) == block


def test_cursor_running_claudes_hooks_too_counts_once(study):
    study.write("a.txt", "new")
    sent = {"cursor_version": "2", "generation_id": "g"}
    answers = [[hook(study, "stop", client, loop_count=n, **sent) for client in ("claude", "cursor")] for n in range(4)]
    assert [[list(answer) for answer in pair] for pair in answers] == [[["followup_message"]] * 2] * 3 + [[[], []]]


def test_the_stop_hook_logs_verdicts_and_raises_the_decision(study):
    study.edit("grade.py", "73", "74")
    (before,) = decisions(study)
    hook(study, "stop")
    logged = {event["type"]: event for event in study.events()}
    assert logged["verdict_changed"]["status"] == "recheck" and logged["decision_asked"]["decision"] == before["id"]
    assert any(file.read_text() == study.read("grade.py") for file in study.root.glob(".cockpit/local/snapshots/*"))


def test_a_hook_follows_the_agent_to_its_worktree(study):
    study.git("worktree add -q ../tree")
    (study.folder / "tree/a.txt").write_text("new")
    assert "a.txt" in hook(study, "stop", cwd=str(study.folder / "tree"))["reason"]


@pytest.mark.parametrize("stdin", [b"", b"{broken", b"[1]", b'{"cwd": 5, "session_id": {}}', b"\xff" * 100_000])
def test_broken_input_is_no_failure(study, stdin):
    for name in NAMES:
        assert isinstance(json.loads(study.call(f"cockpit hook {name}", input=stdin, text=False).stdout), dict)


@pytest.mark.parametrize("name", NAMES)
def test_nothing_makes_a_hook_fail_or_wait(study, name, tmp_path):
    study.edit("grade.py", "73", "74")
    study.write(".cockpit/events/torn.jsonl", b'{"format": 1, "ty\n\0\xff')
    with open(study.root / ".cockpit/local/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        never_closed = study.start(f"cockpit hook {name}", stdin=subprocess.PIPE)
        assert never_closed.wait(8) == 0
    study.cockpit(f"hook {name} --client nobody --what")
    study.cockpit(f"hook {name}", cwd=study.home)
    assert not (study.home / ".cockpit").exists()
    study.write(".cockpit/config.toml", "not toml")
    assert study.cockpit(f"hook {name}").stdout in ("", "{}\n")


def test_hooks_leave_a_repository_that_does_not_use_cockpit_alone(repo):
    repo.write("a.txt", "new")
    for name in NAMES:
        hook(repo, name)
    assert not (repo.root / ".cockpit").exists()


def test_a_cleared_context_keeps_its_own_changes_and_a_pull_does_not_add_others(study):
    study.write("long.txt", "".join(f"line {number}\n" for number in range(30)))
    study.commit()
    study.edit("long.txt", "line 1\n", "left behind\n")
    hook(study, "session-start", source="startup")
    study.git("stash")
    study.edit("long.txt", "line 28\n", "pulled\n")
    study.commit()
    study.git("stash pop")
    study.write("ours.txt", "new")
    hook(study, "session-start", session_id="second", source="clear")
    assert "1 file with no report: ours.txt" in hook(study, "stop", session_id="second")["reason"]
