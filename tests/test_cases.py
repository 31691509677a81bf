"""An edit turns a claim red exactly when it changes the result, and undoing it turns the claim green."""

import json
import shutil
from pathlib import Path

import pytest
from cases import code, data
from rig import Repo, require


def in_modes(cases, modes):
    return [
        pytest.param(case, version, strace, id=f"{case.name}-{version}-{'strace' if strace else 'no-strace'}")
        for case in cases
        for version, strace in modes
        if (version == "3.15" or not {"3.12", "3.15"} & {*case.needs}) and (strace or "strace" not in case.needs)
    ]


def prepared(folder, case, version):
    repo = Repo(folder)
    repo.use_version(version)
    repo.env |= case.env
    if "pytest" in case.needs:
        repo.env |= {"PYTHONPATH": str(Path(pytest.__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    for program in [need[4:] for need in case.needs if need.startswith("cmd:")]:
        require(shutil.which(program, path=repo.env["PATH"]), program)
    for name, text in case.files.items():
        repo.write(name, text)
    build(repo, case)
    return repo


def build(repo, case):
    if case.build:
        repo.call(case.build)


def edit(repo, case):
    """Returns what each edited file held."""
    before = {name: path.read_bytes() if (path := repo.root / name).exists() else None for name, _, _ in case.edit}
    for name, old, new in case.edit:
        repo.write(name, new) if None in (old, new) else repo.edit(name, old, new)
    build(repo, case)
    return before


def result(repo):
    return json.loads(repo.read("out.json"))["v"]


def result_after_the_edit(folder, case, version):
    """With no Cockpit. None if the edit breaks the program."""
    edit(repo := prepared(folder, case, version), case)
    failed = any(repo.call(command, expect=None).returncode for command in case.run)
    return None if failed else result(repo)


@pytest.mark.parametrize(
    ("case", "version", "strace"),
    in_modes(code.CASES, [("3.11", False), ("3.15", True)]) + in_modes(data.CASES, [("3.11", True), ("3.15", False)]),
)
def test_the_verdict_follows_the_result(tmp_path, case, version, strace):
    repo = prepared(tmp_path / "recorded", case, version)
    repo.use_strace(strace)
    repo.commit()
    for command in case.run:
        repo.run(command)
    assert (result(repo) != result_after_the_edit(tmp_path / "bare", case, version)) == case.changes, "a wrong case"
    assert repo.json("claim 'It holds' --cite out.json#v")["status"] == "valid"

    before = edit(repo, case)
    (claim,) = repo.claims()
    assert claim["status"] == ("recheck" if case.changes else "valid"), claim["reasons"]

    for name, content in before.items():
        repo.write(name, content)
    build(repo, case)
    assert repo.status() == "valid"
