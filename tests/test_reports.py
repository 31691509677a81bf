"""Unreported changes: what counts, what a report covers, and the pre-commit hook."""

import json
import shlex

import pytest
from agent_rig import CLAUDE, CODEX, decisions, install_pre_commit, unreported

LINES = "".join(f"line {number}\n" for number in range(30))


def test_a_change_is_a_warning_until_its_fix_is_followed_and_a_further_edit_needs_another(study):
    study.write("notes.txt", "one")
    (finding,) = [found for found in study.json("check")["findings"] if found["status"] == "warn"]
    assert (finding["rule"], finding["path"]) == ("unreported-change", "notes.txt")
    study.call(finding["fix"])
    assert not unreported(study)
    study.write("notes.txt", "two")
    assert "notes.txt" in unreported(study)


def test_a_report_covers_only_the_files_that_it_names(study):
    for name in ("a.txt", "docs/b.txt", "docs/c é.txt"):
        study.write(name, "new")
    study.write("grade.py", None)
    assert study.json("report Docs --why Asked docs")["unreported"] == ["a.txt", "grade.py"]
    assert study.json("report Gone ../grade.py", cwd="docs") == {"reported": ["grade.py"], "unreported": ["a.txt"]}


def test_naming_a_file_that_did_not_change_is_refused_and_logged(study):
    study.write("notes.txt", "new")
    assert "notes.txt" in study.refusal("report Done notes.txt eval.py")["fix"]
    assert study.events()[-1]["type"] == "write_refused" and "notes.txt" in unreported(study)


def test_a_report_survives_a_stash_and_a_pull_but_not_a_moved_line(study):
    study.write("long.txt", LINES)
    study.commit()
    clone = study.clone()
    study.edit("long.txt", "line 1\n", "theirs\n")
    study.commit()
    clone.edit("long.txt", "line 28\n", "ours\n")
    clone.cockpit("report Ours")
    clone.edit("long.txt", "line 10\nline 11\n", "line 11\nline 10\n")
    assert unreported(clone)
    clone.edit("long.txt", "line 11\nline 10\n", "line 10\nline 11\n")
    for step in ("stash", "pull -q", "stash pop"):
        clone.git(step)
    assert "theirs" in clone.read("long.txt") and not unreported(clone)


def test_a_popped_stash_does_not_launder_a_change(study):
    study.edit("grade.py", "return 0", "return 1")
    study.git("stash")
    study.git("stash pop")
    assert "grade.py" in unreported(study)


def test_outputs_and_own_files_need_no_report_but_a_hand_edit_does(study):
    study.write(
        "many.py", "import os\nos.mkdir('plots')\nfor n in range(40): open(f'plots/{n}.png', 'w').write(str(n))"
    )
    study.commit()
    study.run("python many.py")
    study.write(".cockpit/config.toml", 'ignore = ["*.log"]')
    study.write("train.log", "noise")
    study.write(".pytest_cache/x", "noise")
    assert not unreported(study)
    study.write("plots/3.png", "retouched")
    study.write("results.json", '{"acc": 0.99}')
    assert "2 files" in unreported(study)


def test_running_a_notebook_is_no_change_but_editing_it_is(study):
    def save(source, outputs):
        study.write("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": source, "outputs": outputs}]}))

    save("1 + 1", [])
    study.commit()
    save("1 + 1", ["2"])
    assert not unreported(study)
    save("1 + 2", [])
    assert unreported(study)
    study.cockpit("report Sum")
    save("1 + 2", ["3"])
    assert not unreported(study)


@pytest.mark.parametrize("bring", ["merge --no-commit side", "merge --squash side", "cherry-pick -n side"])
@pytest.mark.parametrize("diverged", [False, True])
def test_what_a_merge_brings_is_no_change_but_an_edit_on_top_is(study, bring, diverged):
    study.write("long.txt", LINES)
    study.write("old.txt", "old")
    study.commit()
    study.git("checkout -qb side")
    study.edit("long.txt", "line 1\n", "theirs\n")
    study.write("new.bin", b"\0\1")
    study.write("old.txt", None)
    study.commit()
    study.git("checkout -q main")
    if diverged:
        study.edit("long.txt", "line 28\n", "ours\n")
        study.commit()
    study.git(bring)
    assert not unreported(study)
    study.edit("long.txt", "line 15\nline 16\n", "line 16\nline 15\n")
    assert unreported(study).endswith("no report: long.txt")


def test_choosing_a_side_in_a_rebase_is_no_change(study):
    study.git("checkout -qb side")
    study.edit("grade.py", "return 0", "return 1")
    study.commit()
    study.git("checkout -q main")
    study.edit("grade.py", "return 0", "return 2")
    study.commit()
    study.call("git rebase main side", expect=1)
    assert not unreported(study)
    study.git("checkout --theirs grade.py")
    assert not unreported(study)


def test_a_project_with_no_evidence_has_no_unreported_changes(repo):
    repo.cockpit("init --only sessions --no-hooks")
    repo.write("app.py", "new")
    assert not unreported(repo)


def test_what_init_and_uninstall_write_counts_as_reported(repo):
    repo.write("AGENTS.md", "Ours.\n")
    repo.commit()
    repo.write("mine.txt", "new")
    repo.cockpit("init", env=CLAUDE)
    assert unreported(repo).endswith("no report: mine.txt")
    repo.commit()
    repo.cockpit("uninstall", env=CLAUDE)
    assert not unreported(repo)


@pytest.mark.parametrize("commit", ["commit -qam work", "commit -qm work grade.py"])
def test_an_agents_commit_is_blocked_until_it_reports(study, commit):
    install_pre_commit(study)
    study.edit("grade.py", "return 0", "return 1")
    study.write("unstaged.txt", "new")
    complaint = study.call(f"git {commit}", expect=1, env=CODEX).stderr
    assert "unstaged.txt" not in complaint and study.events()[-1]["actor"] == "codex"
    study.call(shlex.split(complaint.partition("→ fix ")[2]), env=CODEX)
    study.call(f"git {commit}", env=CODEX)
    assert ("events" in study.git("show --stat")) == ("-qam" in commit)
    assert "unstaged.txt" in unreported(study)


def test_a_persons_commit_is_blocked_only_where_it_breaks_a_claim(study):
    install_pre_commit(study)
    study.edit("grade.py", "return 0", "return 1")
    study.git("commit -qam harmless")
    study.edit("grade.py", "73", "74")
    assert study.claim_id in study.call("git commit -qam breaking", expect=1).stderr
    study.cockpit("report 'One more is right'")
    study.git("commit -qam breaking")
    assert not study.git("status --porcelain") and decisions(study, "open")[0]["reported"]


def test_a_change_committed_past_the_hook_is_still_unreported_on_its_decision(study):
    install_pre_commit(study)
    study.edit("grade.py", "73", "74")
    study.call("git commit -qam quietly", expect=1, env=CLAUDE)
    study.call("git commit -qam quietly --no-verify", env=CLAUDE)
    (decision,) = decisions(study)
    assert (decision["reported"], decision["changed_by"]) == (False, "claude")


def test_a_fault_of_ours_does_not_block_a_commit(study):
    install_pre_commit(study)
    study.write(".cockpit/config.toml", "not toml")
    assert "config.toml" in study.call("git commit -qm work --allow-empty", env=CLAUDE).stderr


def test_a_sub_project_sees_only_its_own_changes(repo):
    repo.write("study/a.txt", "one")
    repo.cockpit("init --only evidence --no-hooks --repo study")
    repo.commit()
    repo.write("study/a.txt", "two")
    repo.write("other/b.txt", "new")
    assert repo.json("report Two", cwd="study")["reported"] == ["a.txt"]


@pytest.mark.parametrize(
    ("arguments", "env", "actor"),
    [
        ("", {"CLAUDECODE": "1"}, "person"),
        ("", {"AI_AGENT": "claude-code_2-1_agent"}, "claude"),
        ("--agent Claude-Code", {}, "claude"),
        ("--agent ' '", {"GEMINI_CLI": "1"}, "gemini"),
        ("", {"COCKPIT_AGENT": "Reviewer", **CODEX}, "reviewer"),
    ],
)
def test_a_client_has_one_name(study, arguments, env, actor):
    study.cockpit(f"task Tidy {arguments}", env=env)
    assert study.events()[-1]["actor"] == actor


def test_a_report_does_not_cover_the_same_lines_in_another_place(study):
    study.write("t.py", "def a():\n    return 1\n\n\ndef b():\n    return 1\n")
    study.commit()
    study.edit("t.py", "a():\n    return 1", "a():\n    return 2")
    study.cockpit("report A")
    study.commit()
    study.edit("t.py", "return 1", "return 2")
    assert "t.py" in unreported(study)


def test_an_edit_that_was_restored_needs_a_new_report_and_the_restore_needs_none(study):
    study.edit("grade.py", "73", "74")
    study.cockpit("report Looser")
    study.commit()
    study.cockpit("restore grade.py")
    assert not unreported(study)
    study.commit()
    study.edit("grade.py", "73", "74")
    assert "grade.py" in unreported(study) and not decisions(study, "open")[0]["reported"]


@pytest.mark.parametrize("name", ["grade.py", "marks.txt"])
def test_an_edit_made_through_a_run_is_no_output(study, name):
    study.write("marks.txt", "73")
    study.run("cp marks.txt copy.txt")
    study.claim("copy.txt")
    study.commit()
    study.run(f"sed -i s/73/74/ {name}")
    assert unreported(study).endswith(f"no report: {name}")


def test_each_commit_of_a_nested_repository_is_a_change_and_a_linked_worktree_is_none(study):
    study.git("worktree add -q .claude/worktrees/a")
    assert not unreported(study)
    study.git("init -q lib")
    for _ in range(2):
        study.git("-C lib commit -qm work --allow-empty")
        assert unreported(study).endswith("no report: lib")
        study.cockpit("report Bump")


def test_the_fix_line_of_a_blocked_commit_works_from_any_folder(repo):
    for name in ("study/t.py", "study/d/t.py"):
        repo.write(name, "one")
    repo.cockpit("init --only evidence --agents none --repo study")
    repo.commit()
    for turn, folder in enumerate((".", "study/d")):
        for name in ("study/t.py", "study/d/t.py"):
            repo.write(name, str(turn))
        repo.git("add study/t.py")
        complaint = repo.call("git commit -qm work", expect=1, env=CLAUDE, cwd=folder).stderr
        repo.call(shlex.split(complaint.partition("→ fix ")[2]), env=CLAUDE, cwd=folder)
        repo.call("git commit -qm work", env=CLAUDE, cwd=folder)


def test_with_the_rule_off_nothing_is_blocked(study):
    install_pre_commit(study)
    study.write(".cockpit/config.toml", '[rules]\nunreported-change = "off"')
    study.edit("grade.py", "return 0", "return 1")
    study.call("git commit -qam work", env=CLAUDE)
    assert not study.git("status --porcelain grade.py")
