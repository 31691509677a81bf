"""The fleet's standards, its order, and registering projects."""

# ruff: noqa: F811

import os
import shutil

import anyio
import pytest
from agent_rig import connect
from fleet_rig import fleet, handoff  # noqa: F401
from rig import Repo

LONG_AGO = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}


def message(fleet, slug, check):
    return fleet.row(slug)["standards"][check]["message"]


def test_a_healthy_project_passes_what_applies_and_is_quiet(fleet):
    fleet.project("shop")
    answers = fleet.answers("shop")
    assert len(answers) == 10 and set(answers.values()) == {"pass", "na"}
    assert {id for id in answers if answers[id] == "na"} == {
        "containers-running",
        "compose-file-present",
        "cockpit-check",
    }
    assert fleet.row("shop")["reasons"] == []
    assert fleet.cockpit("fleet standards --quiet").stdout == ""


def test_an_empty_fleet_says_how_to_start_and_writes_nothing(fleet):
    assert "cockpit fleet scan" in fleet.cockpit(f"--fleet {fleet.folder}/none fleet").stdout
    assert fleet.json(f"fleet --fleet {fleet.folder}/none standards")["projects"] == []
    assert not (fleet.folder / "none").exists()


def test_the_folder_is_in_the_users_configuration_by_default(fleet):
    repo = fleet.repository("shop")
    repo.cockpit("fleet add", env={"COCKPIT_FLEET": ""})
    assert (fleet.home / ".config/cockpit/fleet/projects/shop/project.yml").exists()


def test_rows_come_worst_first(fleet):
    fleet.project("a-archived", "stage: archived", pushed=False)
    fleet.project("b-paused", "stage: paused")
    fleet.project("c-healthy")
    fleet.project("d-lacking").write("SPEC.md", None)
    fleet.project("e-unknown", "containers: web")
    fleet.project("f-stale")
    fleet.write("projects/f-stale/HANDOFF.yml", handoff(90, active=True))
    fleet.study("g-waiting").edit("grade.py", "1}", "2}")
    fleet.project("h-failing", pushed=False)
    fleet.record("i-unreadable", "tags: [open")
    rows = fleet.rows()
    assert [f"{slug[0]}-{row['level']}" for slug, row in rows.items()] == list(rows) == sorted(rows, reverse=True)
    assert (rows["g-waiting"]["broken_claims"], rows["g-waiting"]["waiting_decisions"]) == (1, 1)
    assert rows["g-waiting"]["standards"]["cockpit-check"]["status"] == "fail"
    assert rows["f-stale"]["reasons"] == ["Codex went silent mid-task 1 hour ago"]
    assert rows["h-failing"]["reasons"] == ["no git remote, so no copy elsewhere"]


def test_only_a_required_failure_fails_the_standards(fleet):
    repo = fleet.project("shop")
    repo.write("AGENTS.md", None)
    assert "shop: no AGENTS.md" in fleet.cockpit("fleet standards --quiet").stdout
    repo.git("remote remove origin")
    assert "shop: no git remote" in fleet.cockpit("fleet standards --quiet", expect=1).stdout
    assert fleet.answers("shop")["work-pushed"] == "fail"


def test_projects_with_one_gap_share_a_line_and_every_gap_has_a_fix(fleet):
    for slug in ("shop", "shop-2"):
        fleet.project(slug).write("SPEC.md", None)
    fleet.record("sketch")
    fleet.record("far", "host: vps")
    said = fleet.cockpit("fleet standards --quiet").stdout
    assert "2 projects: no SPEC.md (shop, shop-2)" in said and said.count("in projects/SLUG\n") == 1
    assert "→ fix cockpit fleet host add vps" in said and "→ fix Add `path` to projects/sketch/" in said
    assert "warn" not in fleet.cockpit("doctor", env={"COCKPIT_STRACE": "0"}).stdout


def test_commits_on_any_branch_or_on_none_must_be_pushed(fleet):
    repo = fleet.project("shop")
    for branch in ("-b side", "--detach"):
        repo.git(f"checkout -q {branch}")
        repo.write("new.txt", branch)
        repo.commit()
    assert message(fleet, "shop", "work-pushed") == "2 commits not pushed"
    repo.git("checkout -q main")
    assert message(fleet, "shop", "work-pushed") == "1 commit not pushed"
    repo.git("push -q origin side:elsewhere")
    assert fleet.answers("shop")["work-pushed"] == "pass"


def test_an_old_commit_is_stale_and_no_commit_fails(fleet):
    fleet.project("old").call("git commit -q --amend --no-edit", env=LONG_AGO)
    fleet.record("new", f"path: {Repo(fleet.folder, 'new').root}")
    assert fleet.answers("old")["committed-recently"] == "stale"
    assert "days ago" in message(fleet, "old", "committed-recently")
    assert fleet.answers("new")["committed-recently"] == "fail"


def test_a_folder_inside_a_repository_is_not_one_but_a_worktree_is(fleet):
    repo = fleet.project("outer")
    repo.write("inner/app.py", "")
    repo.write("hollow/.git/junk", "")
    repo.git(f"worktree add -q {fleet.folder}/linked")
    for slug, path in (("inner", repo.root / "inner"), ("hollow", repo.root / "hollow"), ("linked", "../linked")):
        fleet.record(slug, f"path: {path}")
    found = {slug: row["standards"]["git-remote-present"]["status"] for slug, row in fleet.rows().items()}
    assert found == {"inner": "fail", "hollow": "unknown", "linked": "pass", "outer": "pass"}


def test_a_deleted_folder_keeps_its_row_and_passes_nothing(fleet):
    shutil.rmtree((repo := fleet.project("shop")).root)
    fleet.write("projects/shop/HANDOFF.yml", None)
    assert "pass" not in fleet.answers("shop").values()
    assert fleet.row("shop")["reasons"] == [f"the folder {repo.root} does not exist"]


def test_a_repository_that_hangs_is_unknown_and_spoils_no_other(fleet):
    fleet.project("fine")
    repo = fleet.project("stuck")
    os.mkfifo(repo.root / ".git/never")
    repo.write(".git/config", repo.read(".git/config") + "[include]\npath = never\n")
    rows = fleet.rows()
    assert rows["stuck"]["reasons"] == ["git gave no answer in 5 s"] and rows["stuck"]["level"] == "unknown"
    assert rows["fine"]["level"] == "healthy"


def test_stages_vendoring_and_waivers_say_why_a_check_does_not_apply(fleet):
    fleet.project("paused", "stage: paused", pushed=False)
    fleet.project("bought", "vendored: yes", pushed=False)
    waivers = """
        waivers:
          - {check: git-remote-present, reason: it holds patient data, until: 2999-01-01}
          - {check: work-pushed, reason: soon, until: 2020-01-01}
    """
    fleet.project("secret", waivers, pushed=False)
    assert [id for id, status in fleet.answers("paused").items() if status != "na"] == [
        *("git-repo-present", "git-remote-present", "work-pushed")
    ]
    assert {found["message"] for found in fleet.row("bought")["standards"].values()} == {"vendored"}
    assert message(fleet, "secret", "git-remote-present") == "waived until 2999-01-01: it holds patient data"
    assert "waiver ended on 2020-01-01" in message(fleet, "secret", "work-pushed")
    assert [row["level"] for row in fleet.rows().values()] == ["failing", "lacking", "healthy"]


def test_vendored_software_whose_containers_cannot_be_seen_is_not_healthy(fleet):
    fleet.record("bought", "vendored: true\ncontainers: web")
    assert set(fleet.answers("bought").values()) == {"na"} and fleet.row("bought")["level"] == "unknown"


def test_a_standards_file_names_functions_and_never_runs_a_command(fleet):
    fleet.project("shop", "stage: paused").write("docs/LICENSE", "MIT")
    checks = """
        checks:
          - {id: licence, type: file-exists, params: {any_of: docs/LICENSE}, severity: Required, stages: paused}
          - {id: shell, type: touch ran, stages: [paused]}
          - {id: outside, type: file-exists, params: {any_of: [../shop/SPEC.md]}}
          - work-pushed
    """
    fleet.write("standards.yml", checks.rstrip())
    assert fleet.answers("shop") == {"licence": "pass", "shell": "unknown", "work-pushed": "pass"}
    assert [(found["path"], found["line"]) for found in fleet.json("fleet")["warnings"]] == [("standards.yml", 4)]
    assert not (fleet.root / "ran").exists()


def test_reading_runs_nothing_that_a_repository_configures_and_changes_nothing(fleet):
    repo, inner, ran = fleet.study("shop"), fleet.repository("inner"), fleet.folder / "ran"
    repo.git(f"-c protocol.file.allow=always submodule add -q {inner.root} inner")
    repo.commit()
    repo.edit("grade.py", "1}", "2}")
    before = repo.git("status --porcelain")
    (trap := fleet.folder / "trap").write_text(f"#!/bin/sh\necho $0 $PWD >> {ran}\ncat\n")
    trap.chmod(0o755)
    for git_dir, name in ((".git", "a.b"), (".git/modules/inner", "other")):
        repo.write(f"{git_dir}/info/attributes", f"* filter={name} diff={name}\n")
        repo.write(f"{git_dir}/more", f'[filter "{name}"]\nclean={trap}\nsmudge={trap}\nprocess={trap}\nrequired\n')
        settings = f"[include]\npath=more\n[core]\nfsmonitor={trap}\npager={trap}\n[diff]\nexternal={trap}\n"
        repo.write(f"{git_dir}/config", repo.read(f"{git_dir}/config") + settings)
        (repo.root / git_dir / "hooks/post-index-change").symlink_to(trap)
    for name in ("SPEC.md", "inner/SPEC.md"):
        os.utime(repo.root / name, (1, 1))
    index = (repo.root / ".git/index").stat()
    repo.write(".git/index.lock", "")

    shown = fleet.json("fleet show shop")

    assert not ran.exists(), ran.read_text()
    assert (shown["repository"]["uncommitted"], shown["broken_claims"]) == (1, 1)
    assert (repo.root / ".git/index").stat().st_mtime_ns == index.st_mtime_ns
    for git_dir in (".git", ".git/modules/inner"):
        repo.write(f"{git_dir}/config", repo.read(f"{git_dir}/config").partition("[include]")[0])
    assert repo.git("status --porcelain") == before


def test_a_hooks_variables_do_not_point_git_elsewhere(fleet):
    other = fleet.project("pushed")
    fleet.project("alone", pushed=False)
    first = fleet.json("fleet", env={"GIT_DIR": str(other.root / ".git")})["projects"][0]
    assert (first["slug"], first["level"]) == ("alone", "failing")


def test_a_checkout_whose_settings_are_broken_is_unknown(fleet):
    fleet.study("shop").write(".cockpit/config.toml", "parts = [")
    assert fleet.answers("shop")["cockpit-check"] == "unknown"
    assert fleet.row("shop")["broken_claims"] is None


def test_scan_registers_each_repository_once_and_points_out_the_rest(fleet):
    fleet.repository("shop").git("remote set-url origin https://me:hunter2secret@example.invalid/shop.git")
    fleet.repository("old/shop").call("git commit -q --amend --no-edit", env=LONG_AGO)
    fleet.repository("tool/node_modules/dependency")
    for name in ("tool/index.js", "sketch/src/main.py", "photos/cat.jpg"):
        fleet.write(f"../code/{name}", "")
    (fleet.folder / "code/loop").symlink_to(fleet.folder / "code")

    found = fleet.json("fleet scan ../code")

    assert [(p["slug"], p["proposed_stage"]) for p in found["projects"]] == [("shop", "paused"), ("shop-2", None)]
    assert [os.path.basename(path) for path in found["without_git"]] == ["sketch", "tool"]
    assert "hunter2" not in fleet.read("projects/shop-2/project.yml") + fleet.cockpit("fleet show shop-2").stdout
    assert [p["added"] for p in fleet.json("fleet scan ../code")["projects"]] == [False, False]
    assert [row["stage"] for row in fleet.rows().values()] == ["active", "active"]


@pytest.mark.parametrize("slug", ["../out", "/tmp/out", "..", ".hidden", "a/b", ""])
def test_a_slug_cannot_leave_the_folder(fleet, slug):
    repo = fleet.repository("shop")
    fleet.write("out/project.yml", "name: outside")
    assert repo.refusal(f"fleet add --slug '{slug}'", expect=2)["code"] == "slug-invalid"
    for command in ("fleet show", "resume --project", "start work --project"):
        assert fleet.refusal(f"{command} '{slug}'")["code"] == "project-not-found"


def test_an_idea_graduates_and_keeps_its_note_linked(fleet):
    assert fleet.json("fleet idea new 'Meal plans: weekly' --note 'Start from the **recipes**'")["id"] == "IDEA-1"
    assert fleet.json("fleet idea new Shopping --parent 1")["parent"] == "IDEA-1"
    fleet.cockpit("fleet idea move idea-1 Ready")
    assert fleet.refusal("fleet idea move 1 graduated")["fix"] == "cockpit fleet idea graduate IDEA-1"
    assert fleet.refusal("fleet idea move 1 done")["code"] == "status-unknown"
    assert fleet.refusal("fleet idea move ../IDEA-1 ready")["code"] == "idea-not-found"

    assert fleet.json("fleet idea graduate 1")["graduated_project"] == "meal-plans-weekly"

    assert fleet.json("fleet show meal-plans-weekly")["documents"] == {"IDEA-1/NOTES.md": "Start from the **recipes**"}
    assert [idea["status"] for idea in fleet.json("fleet idea list")["ideas"]] == ["graduated", "idea"]
    assert fleet.refusal("fleet idea graduate 1")["code"] == "already-graduated"


def test_ideas_made_at_once_get_different_ids(fleet):
    for process in [fleet.start(f"cockpit fleet idea new {number}") for number in range(4)]:
        process.communicate()
    assert sorted(idea["title"] for idea in fleet.json("fleet idea list")["ideas"]) == list("0123")


def test_an_agent_outside_any_project_sees_the_fleet_and_hands_off(fleet):
    fleet.project("shop", pushed=False)

    async def story():
        async with connect(fleet) as agent:
            assert "no git remote" in await agent("cockpit_fleet")
            assert "Index the ingredients" in await agent(
                "cockpit_handoff", action="start", summary="Go", project="shop"
            )
            assert "claude is working" in await agent("cockpit_fleet", slug="shop")

    anyio.run(story)
