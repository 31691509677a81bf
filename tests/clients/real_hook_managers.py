"""husky, lefthook and pre-commit run Cockpit's hooks beside a project's own. `make clients` runs this."""

import os
from pathlib import Path

import pytest
import yaml
from test_setup import TOP, snapshot
from test_setup_git_hooks import INIT, NOTE, OURS, calls, is_blocked, program, repo  # noqa: F401

FOLDER = Path(os.environ["CLIENTS_FOLDER"])
OWN = {"id": "own", "name": "own", "entry": "./own", "language": "system", "always_run": True, "pass_filenames": False}


def husky(project):
    project.write(".husky/pre-commit", "./own\n")
    return f"{FOLDER}/node_modules/.bin/husky"


def lefthook(project):
    commands = "  commands:\n    a-own:\n      run: ./own\n"
    project.write("lefthook.yml", f"pre-commit:\n{commands}pre-push:\n  jobs:\n    - run: 'true'\n")
    (program,) = FOLDER.glob("node_modules/lefthook-*/bin/lefthook")
    (project.bin / "lefthook").symlink_to(program)
    return "lefthook install"


def pre_commit(project, hooks=()):
    settings = {"repos": [{"repo": "local", "hooks": [*hooks, {**OWN, "stages": ["pre-commit"]}]}]}
    project.write(".pre-commit-config.yaml", yaml.safe_dump(settings))
    return f"{FOLDER}/python/bin/pre-commit install -t pre-commit -t pre-push"


@pytest.fixture
def project(repo):  # noqa: F811
    program(repo, "own", f"#!/bin/sh\nexec </dev/null\n{NOTE}")
    return repo


@pytest.mark.parametrize("installed", ["before", "after"])
@pytest.mark.parametrize("manager", [husky, lefthook, pre_commit])
def test_both_hooks_run_and_block_whichever_was_installed_first(project, manager, installed):
    install = manager(project)
    if installed == "before":
        project.call(install)
    before = {name: content for name, content in snapshot(project.root).items() if ".husky/_" not in name}
    assert project.json(INIT)["by_hand"] == []
    project.call(install)
    assert calls(project) == [OURS[0], "own own", OURS[1]]
    project.write("change", "")
    project.git("add change")
    assert is_blocked(project, "own") and is_blocked(project, "cockpit")
    assert project.json(INIT)["written"] == []
    project.cockpit("uninstall")
    assert calls(project) == ["own own"]
    assert before.items() <= snapshot(project.root).items()
    assert [path.name for path in (project.root / ".git/hooks").iterdir() if "cockpit" in path.read_text()] == []


def test_the_shipped_pre_commit_hooks_are_valid_and_call_cockpit(project):
    project.call(f"{FOLDER}/python/bin/pre-commit validate-manifest {TOP}/.pre-commit-hooks.yaml")
    shipped = yaml.safe_load((TOP / ".pre-commit-hooks.yaml").read_text())
    project.call(pre_commit(project, [{**hook, "language": "system"} for hook in shipped]))
    for _ in ("a new branch", "a known one"):
        assert calls(project) == [
            "cockpit hook pre-commit",
            "own own",
            "cockpit hook pre-push origin ../remote refs/heads/main",
        ]
