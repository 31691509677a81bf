"""`check`, `status`, `why`, `restore`, `init` and `demo`, and the conventions of every command."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
from rig import Repo

from glass_cockpit.cli.reference import reference_page
from glass_cockpit.operations.table import OPERATIONS

READS = ["status", "check", "claims", "runs", "log", "explain"]


def test_one_cause_is_one_finding_and_its_fix_mends_it(study):
    second = study.claim("results.json#n", "There are 80 questions")
    study.edit("grade.py", "73 / 80", "146 / 160")
    study.commit()
    report = study.json("check", expect=1)
    (finding,) = report["findings"]
    assert (report["summary"]["stale"], finding["rule"], finding["path"]) == (1, "claim-stale", "grade.py")
    assert study.claim_id in finding["message"] and second in finding["message"]
    assert f"→ fix cockpit rerun {study.claim_id} {second}," in study.cockpit("check", expect=1).stdout
    study.call(finding["fix"].partition(",")[0])
    assert study.cockpit("check").stdout == "2 pass\n"
    assert second in study.cockpit("check --verbose").stdout


def test_unknown_fails_only_a_strict_check(repo):
    repo.write(".gitignore", "data.json\n")
    repo.write("data.json", '{"v": 1}')
    repo.run("cp data.json out.json")
    repo.claim()
    repo.commit()
    clone = repo.clone()
    assert clone.json("check")["summary"]["unknown"] == 1
    clone.cockpit("check --strict", expect=1)


def test_status_does_not_wait_for_a_large_input_to_be_hashed(repo):
    with open(repo.root / "large.bin", "wb") as file:
        file.truncate(300 << 20)
    repo.write("main.py", "open('large.bin').close()\nopen('out.json', 'w').write('{\"v\": 1}')")
    repo.run("python main.py")
    repo.claim()
    assert repo.json("status")["claims"]["valid"] == 1
    os.utime(repo.root / "large.bin")
    assert repo.json("status")["claims"]["unknown"] == 1
    repo.cockpit("check")
    assert repo.json("status")["claims"]["valid"] == 1


@pytest.mark.parametrize(
    ("level", "status", "exit_status"), [("off", "na", 0), ("warn", "warn", 0), ("fail", "fail", 1)]
)
def test_the_settings_can_change_a_rules_level(study, level, status, exit_status):
    study.write(".cockpit/config.toml", f'\ufeff[rules]\r\nclaim-stale = "{level}"\r\n')
    study.edit("grade.py", "73", "74")
    study.commit()
    assert study.json("check", expect=exit_status)["findings"][0]["status"] == status
    assert study.status() == "recheck"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("ignore = [\n\nparts", "line 3"),
        ('ignore = "x"', "list"),
        ('[rules]\nx = "loud"', "rules.x"),
        (b"\xff", "UTF-8"),
    ],
)
def test_bad_settings_name_the_cause_and_are_never_written_over(study, settings, cause):
    study.write(".cockpit/config.toml", settings)
    before = (study.root / ".cockpit/config.toml").read_bytes()
    assert cause in study.refusal("check", expect=2)["message"]
    study.cockpit("init", expect=None)
    assert (study.root / ".cockpit/config.toml").read_bytes() == before


def test_a_misspelled_setting_is_pointed_out(study):
    study.write(".cockpit/config.toml", 'ignor = []\n[rules]\nclaim-stal = "off"')
    fixes = [finding["fix"] for finding in study.json("check")["findings"] if finding["status"] == "warn"]
    assert fixes == ["Did you mean ignore?", "Did you mean claim-stale?"]


def test_status_shows_git_and_the_claims_that_need_attention(study):
    clone = study.clone()
    clone.commit()
    clone.edit("grade.py", "73", "74")
    screen = clone.cockpit("status").stdout
    for expected in (
        "main at",
        "1 commit not pushed to origin/main",
        "1 uncommitted: grade.py",
        "1 recheck",
        "score()",
    ):
        assert expected in screen


def test_why_follows_a_claim_to_the_function_and_shows_the_diff(study):
    study.edit("grade.py", "73", "74")
    shutil.rmtree(study.root / ".cockpit/local")
    for subject in (study.claim_id, study.claim_id[2:].upper(), study.run_id, "grade.py"):
        screen = study.cockpit(f"why {subject}").stdout
        assert study.run_id in screen and "score()" in screen
        assert "-    return 73 / 80\n+    return 74 / 80" in screen
    assert study.json("why results.json")["claims"][0]["id"] == study.claim_id
    assert study.refusal("why nothing.py")["code"] == "not-found"


@pytest.mark.parametrize("source", ["snapshot", "git"])
def test_restore_puts_the_file_back_and_says_how_to_undo_that(study, source):
    study.edit("grade.py", "73", "74")
    (study.root / "grade.py").chmod(0o755)
    study.commit()
    shutil.rmtree(study.root / (".cockpit/local" if source == "git" else ".git"))
    undo = study.json("restore grade.py")["undo"]
    assert study.status() == "valid"
    assert os.access(study.root / "grade.py", os.X_OK)
    assert not study.json("restore grade.py")["changed"]
    study.call(undo)
    assert "74" in study.read("grade.py")


def test_restore_brings_back_a_deleted_file_that_an_upstream_run_used(repo):
    repo.write("raw.json", '{"v": 1}')
    repo.run("cp raw.json clean.json")
    repo.run("cp clean.json out.json")
    repo.claim()
    (repo.root / "raw.json").chmod(0o755)
    repo.commit()
    repo.write("raw.json", None)
    assert repo.status() == "recheck"
    repo.cockpit("restore raw.json")
    assert repo.git("status --porcelain raw.json") == ""
    assert repo.status() == "valid"


def test_restore_changes_nothing_when_it_cannot_or_must_not(repo):
    repo.write("in.txt", '{"v": ')
    repo.write("../outside.txt", "1}")
    repo.run("sh -c 'cat in.txt ../outside.txt > out.json'")
    repo.claim()
    repo.write("in.txt", "mine")
    repo.write("../outside.txt", "theirs")
    assert repo.refusal("restore ../outside.txt")["code"] == "outside-project"
    shutil.rmtree(repo.root / ".cockpit/local")
    assert repo.refusal("restore in.txt")["code"] == "version-gone"
    assert repo.refusal("restore other.txt")["code"] == "file-not-used"
    assert (repo.read("in.txt"), repo.read("../outside.txt")) == ("mine", "theirs")


def test_init_writes_the_settings_once(repo):
    assert ".cockpit/config.toml" in repo.json("init --dry-run")["written"]
    assert repo.git("status --porcelain") == ""
    repo.cockpit("init --only evidence --no-hooks")
    assert repo.json("init --only evidence --no-hooks")["written"] == []
    repo.cockpit("check --strict")


def test_a_sub_project_of_a_monorepo_has_its_own_log(repo):
    repo.write("common/data.json", '{"v": 1}')
    repo.write("study/deep/keep", "")
    repo.cockpit("init --repo study")
    repo.run("cp ../../common/data.json out.json", cwd="study/deep")
    repo.cockpit("claim 'It holds' --cite deep/out.json#v", env={"COCKPIT_REPO": "study"})
    repo.commit()
    clone = repo.clone()
    assert clone.claims() == []
    assert clone.json("claims --repo study")["claims"][0]["status"] == "valid"
    assert clone.json("claims --repo study/deep") == clone.json("claims --repo study")
    clone.edit("common/data.json", "1", "2")
    assert clone.json("claims", cwd="study")["claims"][0]["status"] == "recheck"


def test_the_demo_breaks_exactly_four_claims_and_mends_them(tmp_path):
    home = Repo(tmp_path, init=False)
    (home.home / ".gitconfig").unlink()
    home.cockpit("demo")
    demo = Repo(tmp_path, "repo/cockpit-demo", init=False)
    assert (demo.statuses(), len(demo.json("runs")["runs"])) == (["valid"] * 6, 6)
    assert demo.git("status --porcelain") == ""
    demo.cockpit("check --strict")
    assert demo.json("next")["phase"] == "double-typos"
    home.cockpit("demo --break")
    assert sorted(demo.statuses()) == ["recheck"] * 4 + ["valid"] * 2
    demo.cockpit("demo --restore")
    assert demo.statuses() == ["valid"] * 6
    assert home.refusal("demo .")["code"] == "folder-not-empty"


def test_reading_writes_nothing_into_a_project_that_has_no_log(repo):
    for command in READS:
        assert repo.json(command)
    assert os.listdir(repo.root) == [".git"]


def test_outside_a_repository_the_cause_is_named(tmp_path):
    folder = Repo(tmp_path, init=False)
    assert "git init" in folder.refusal("run -- true")["fix"]
    assert "no git" in folder.cockpit("status").stdout
    assert os.listdir(folder.root) == []


@pytest.mark.parametrize(
    "arguments",
    ["clams", "claims --al", "run", "run --inptu x -- true", "accept C-1", "runs --limit x", "explain nope"],
)
def test_bad_usage_exits_2_in_text_and_in_json_and_writes_nothing(repo, arguments):
    assert "→ fix" in repo.cockpit(arguments, expect=2).stderr
    repo.refusal(arguments, expect=2)
    assert os.listdir(repo.root) == [".git"]


def test_stored_text_cannot_drive_the_terminal_or_forge_a_line(study):
    study.claim("results.json#acc", "Bad \x1b[2J\x07 text\nC-aaaaaaaa  valid")
    for command in ("claims", "log", "check --verbose"):
        screen = study.cockpit(command).stdout
        assert r"Bad \x1b[2J\x07 text\nC-aaaaaaaa" in screen
        assert "\x1b" not in screen


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_needs_a_terminal_without_no_color(study, env, coloured):
    master, slave = pty.openpty()
    study.cockpit("claims", env=env, capture_output=False, stdout=slave, stderr=subprocess.PIPE)
    assert (b"\x1b[32m" in os.read(master, 4096)) == coloured


def test_status_with_no_log_imports_no_library(repo):
    imported = repo.cockpit("status", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert [name for name in ("msgspec", "blake3", "sqlite3", "rich", " inspect") if name in imported] == []


def test_every_command_has_help_and_the_reference_is_current(repo):
    overview = repo.cockpit("--help").stdout
    for name, operation in OPERATIONS.items():
        assert operation.summary and operation.summary in overview
        assert operation.summary in repo.cockpit(f"{name} --help").stdout
    assert (Path(__file__).parents[1] / "docs/reference.md").read_text() == reference_page(), "run `make docs`"
