"""Nothing is lost: not to other writers, a kill, git, or a damaged file."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from rig import Repo

ENDLESS_WRITER = """
import itertools, os
from glass_cockpit.base.actor import Actor
from glass_cockpit.base.root import find_checkout
from glass_cockpit.log.event import WriteRefused
from glass_cockpit.project.gate import write
from glass_cockpit.project.view import Project

for number in itertools.count():
    name = f"{os.getpid()}-{number}"
    write(Project(find_checkout(), Actor("test")), "test", lambda: [WriteRefused("test", "test", name)])
    print(name, flush=True)
"""


def event_files(repo):
    return sorted((repo.root / ".cockpit/events").iterdir())


def add_claim(repo, name):
    repo.write(f"{name}.py", f"open('{name}.json', 'w').write('{{\"v\": 1}}')\n")
    repo.run(f"python {name}.py")
    return repo.claim(f"{name}.json#v", f"Arm {name} holds")


def test_eight_writers_at_once_keep_every_event(repo):
    script = 'for i in 1 2 3; do cockpit run -- sh -c "echo 1 > $0$i.json" && cockpit claim $0$i --cite $0$i.json; done'
    writers = [repo.start(f"sh -ec '{script}' {name}") for name in "abcdefgh"]
    assert [(writer.communicate()[1], writer.returncode)[1] for writer in writers] == [0] * 8
    assert sorted(claim["text"] for claim in repo.claims()) == [f"{name}{i}" for name in "abcdefgh" for i in (1, 2, 3)]
    assert set(repo.statuses()) == {"valid"}
    assert [run["status"] for run in repo.json("runs")["runs"]] == ["succeeded"] * 24


def test_a_kill_at_any_point_of_a_write_loses_nothing_that_was_acknowledged(study):
    dice, acknowledged = random.Random(1), set()
    for _ in range(25):
        command = [sys.executable, "-c", ENDLESS_WRITER]
        writer = subprocess.Popen(command, cwd=study.root, env=study.env, stdout=subprocess.PIPE, text=True)
        acknowledged.add(writer.stdout.readline().strip())
        time.sleep(dice.uniform(0, 0.03))
        writer.send_signal(signal.SIGKILL)
        acknowledged.update(writer.communicate()[0].split())
    logged = [event["message"] for event in study.events() if event["type"] == "write_refused"]
    assert acknowledged <= set(logged)
    assert len(logged) == len(set(logged))
    study.cockpit("check --strict")


def test_there_is_about_one_file_a_commit_and_a_committed_one_never_changes(study):
    (committed,) = event_files(study)
    content = committed.read_bytes()
    add_claim(study, "a")
    add_claim(study, "b")
    assert len(event_files(study)) == 2
    assert committed.read_bytes() == content


def test_a_batch_job_absorbs_nothing(repo):
    repo.run("true", env={"SLURM_JOB_ID": "7"})
    assert len(event_files(repo)) > 1


@pytest.mark.parametrize("join", ["merge -q --no-edit side", "merge -q --squash side", "rebase -q side"])
def test_two_branches_join_with_no_conflict(study, join):
    study.git("checkout -qb side")
    theirs = add_claim(study, "a")
    study.commit()
    study.git("checkout -q main")
    assert len(study.claims()) == 1
    ours = add_claim(study, "b")
    study.commit()
    study.git(join)
    study.commit()
    for checkout in (study, study.clone("--depth 1")):
        verdicts = {claim["id"]: claim["status"] for claim in checkout.claims()}
        assert verdicts == dict.fromkeys([study.claim_id, theirs, ours], "valid")


def test_a_clone_a_worktree_and_a_checkout_with_no_caches_give_the_same_verdicts(study):
    for name in "abc":
        add_claim(study, name)
    study.edit("a.py", "1", "2")
    study.edit("b.py", "1", "2")
    study.run("python b.py")
    study.commit()
    expected = study.claims()
    assert [claim["status"] for claim in expected] == ["valid", "recheck", "contradicted", "valid"]
    study.git(f"worktree add -q {study.folder / 'linked'}")
    shutil.rmtree(study.root / ".cockpit/local")
    crlf = study.clone("-c core.autocrlf=true", "crlf")
    for checkout in (study, study.clone("--depth 1"), Repo(study.folder, "linked", init=False), crlf):
        assert checkout.claims() == expected
        assert checkout.git("status --porcelain") == ""


def test_a_sparse_checkout_that_leaves_out_the_log_does_not_pass_for_an_empty_project(study):
    study.git(f"worktree add -q {study.folder / 'linked'}")
    for checkout in (study, Repo(study.folder, "linked", init=False)):
        checkout.git("sparse-checkout set --cone src")
        checkout.call(checkout.refusal("check", expect=2)["fix"])
        assert checkout.status() == "valid"


def test_a_file_may_be_named_as_a_revision_is(study):
    study.write("HEAD", "")
    study.git(f"remote add origin {study.folder / 'remote'}")
    assert study.json("status")["commits"]


def test_the_pathspec_options_of_a_calling_git_are_not_ours(study):
    study.cockpit("task Measure")
    study.cockpit("hook pre-commit", env={"GIT_LITERAL_PATHSPECS": "1"})
    assert study.git("status --porcelain").startswith("A  .cockpit/events/")


def test_where_the_interpreter_lives_is_no_dependency(study):
    assert str(study.bin) not in study.log_text()


def test_a_corrupt_cache_is_built_again(study):
    for cache in (study.root / ".cockpit/local").glob("*.sqlite"):
        cache.write_bytes(cache.read_bytes()[:4096] + b"junk" * 5000)
    assert [study.status(), study.status()] == ["valid", "valid"]
    add_claim(study, "a")


def test_damage_inside_a_cached_row_is_noticed(study):
    study.claims()
    for cache in (study.root / ".cockpit/local").glob("*.sqlite"):
        cache.write_bytes(cache.read_bytes().replace(b"Accuracy is", b'\xc1"uracy is\xff\xff'))
    assert [(claim["text"], claim["status"]) for claim in study.claims()] == [("Accuracy is 91.25%", "valid")]


@pytest.mark.parametrize("loss", ["clean -qfdx", "reset -q --hard HEAD~"])
def test_recover_brings_back_what_git_removed(study, loss):
    add_claim(study, "a")
    study.commit() if "reset" in loss else None
    before = study.events()
    study.git(loss)
    assert len(study.claims()) == 1
    assert study.json("log --recover")["recovered"] == 5
    assert study.events() == before
    assert study.json("log --recover")["recovered"] == 0


def test_recover_works_when_the_whole_folder_is_gone(repo):
    add_claim(repo, "a")
    repo.git("add a.py a.json")
    repo.git("clean -qfdx")
    repo.cockpit("log --recover")
    assert repo.status() == "valid"


def test_recover_finds_what_was_journalled_in_a_sandbox(study):
    study.cockpit("task Measure")
    (study.root / ".git/cockpit/root/journal").rename(study.root / ".cockpit/local/journal")
    study.git("clean -qf .cockpit/events")
    assert study.json("log --recover")["recovered"] == 1


def test_recover_leaves_another_branchs_events_there(study):
    study.git("checkout -qb side")
    add_claim(study, "a")
    study.commit()
    study.git("checkout -q main")
    assert study.json("log --recover")["recovered"] == 0


def test_a_runs_finish_stands_without_its_start(repo):
    repo.write("main.py", "import shutil\nshutil.rmtree('.cockpit/events')\nopen('out.json', 'w').write('{\"v\": 1}')")
    repo.run("python main.py")
    repo.claim()
    assert repo.status() == "valid"


def test_a_run_outlives_a_git_clean(repo):
    repo.write("main.py", "import os\nos.system('git clean -qfdx')\nopen('out.json', 'w').write('{\"v\": 1}')")
    repo.commit()
    repo.run("python main.py")
    repo.claim()
    assert repo.status() == "valid"


def test_a_claim_whose_run_is_not_in_the_log_is_unknown(study):
    (file,) = event_files(study)
    file.write_text("".join(line for line in file.read_text().splitlines(True) if '"run_finished"' not in line))
    assert study.status() == "unknown"


@pytest.mark.parametrize(
    "line",
    [b'{"type":"claim_made","cla', b"<<<<<<< HEAD", b"[1]", b"\xff\xfe", b"[" * 100_000, b" " + b"x" * 5_000_000],
    ids=["torn", "conflict", "foreign", "binary", "deep", "long"],
)
def test_a_damaged_line_is_reported_and_the_rest_loads(repo, line):
    add_claim(repo, "a")
    (file,) = event_files(repo)
    first, *rest = file.read_bytes().splitlines(True)
    file.write_bytes(damaged := b"".join([first, line, b"\n", *rest]))
    assert repo.status() == "valid"
    (finding,) = [found for found in repo.json("check")["findings"] if found["rule"].startswith("log-")]
    assert (finding["rule"], finding["path"], finding["line"]) == ("log-damaged", f".cockpit/events/{file.name}", 2)
    add_claim(repo, "b")
    assert file.read_bytes() == damaged


def test_events_of_a_newer_format_are_kept_and_reported(study):
    newer = study.root / ".cockpit/events/newer.jsonl"
    newer.write_text(json.dumps({"format": 2, "type": "claim_made", "id": "0" * 32}) + "\n")
    add_claim(study, "a")
    assert newer.exists()
    assert study.json("check --strict", expect=1)["findings"][0]["rule"] == "log-newer"


def test_an_id_that_could_be_a_path_is_not_loaded(study):
    (file,) = event_files(study)
    file.write_text(file.read_text().replace(study.run_id, "../../../x"))
    assert study.json("runs")["runs"] == []
    assert study.json("check")["summary"]["warn"] > 0


def test_other_line_separators_stay_inside_an_event(study):
    study.claim("results.json#n", text := "One\u2028two\x85three\rfour\nfive")
    assert study.claims()[1]["text"] == text


def test_a_repeated_run_of_two_hundred_modules_adds_under_4_kb(repo):
    for number in range(200):
        repo.write(f"pkg/m{number}.py", f"def f():\n    return {number}\n")
    repo.write(
        "main.py",
        """
        import importlib, json
        values = {f"metric_{n}": importlib.import_module(f"pkg.m{n}").f() / 7 for n in range(200)}
        json.dump(values, open("out.json", "w"))
        print("progress " * 5000)
        """,
    )
    repo.run("python main.py")
    repo.claim("out.json#metric_199")
    before = len(repo.log_text())
    repo.run("python main.py")
    assert 0 < len(repo.log_text()) - before <= 4096


def test_the_log_can_be_filtered(study):
    study.cockpit(f"retire {study.claim_id} --why done --agent Codex")

    def types(options):
        return [event["type"] for event in study.json(f"log {options}")["events"]]

    assert types("--actor codex") == ["claim_retired"]
    assert types("--type run") == ["run_started", "run_finished"]
    assert types("--type claim --limit 1") == ["claim_retired"]
    assert types("--since 1h") == types("")
    assert types("--until 2001-01-01") == []
    study.refusal("log --since soon", expect=2)
