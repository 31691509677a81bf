"""The fleet's files as people type them, and Cockpit's edits to them."""

# ruff: noqa: F811

import os

import pytest
from fleet_rig import fleet, handoff  # noqa: F401
from hypothesis import given, settings
from hypothesis import strategies as st

from glass_cockpit.fleet.editing import set_fields
from glass_cockpit.fleet.folder import Fleet
from glass_cockpit.fleet.yaml_files import read_fields

CLEAN = "name: NO\nstage: active\nstatus: 4.10\ntags: [web]\ncontainers:\n  - compose_service: db\nvendored: false\n"


def entry(folder, content):
    (folder / "projects/shop").mkdir(parents=True, exist_ok=True)
    (folder / "projects/shop/project.yml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Fleet(str(folder)).entry("shop")


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        f"# mine\n---\n{CLEAN}---\n",
        CLEAN.replace("stage: active", "Stage: Active  "),
        CLEAN.replace("[web]", "web"),
        CLEAN.replace("compose_service", "compose-service"),
        CLEAN.replace("false", "No") + "host: null\npath: ~\nlinks:\nrepo:\nslug: ../other\nmine: {a: [1]}\n",
        CLEAN.replace("containers:\n  - compose_service: db", "containers: db"),
        CLEAN.replace("containers:\n  - ", "container:\n  "),
        "base: &base {stage: active}\n" + CLEAN.replace("stage: active", "<<: *base"),
    ],
)
def test_a_record_as_typed_reads_like_a_clean_one(tmp_path, typed):
    clean = entry(tmp_path, CLEAN)
    assert (clean.name, clean.status, clean.tags, clean.services, clean.faults) == ("NO", "4.10", ["web"], ["db"], [])
    assert entry(tmp_path, typed) == clean


@pytest.mark.parametrize(
    ("typed", "line", "cause"),
    [
        ("name: a\ntags: [open\nstatus: x\n", 2, "flow sequence"),
        ('name: a\nstatus: "open\ntags: x\n', 2, "quoted"),
        ("name: a\nrepo:\n\turl: x\n", 3, "a tab"),
        ("name:\xa0a\nstage: active\n", 1, "no-break space"),
        ("name: a\n\nstage: actve\n", 3, "active, paused, archived"),
        ("name: a\nstage: active\nstage: paused\n", 3, "twice"),
        ("name: a\n<<<<<<< HEAD\nstage: active\n=======\n", 2, "':'"),
        ("name: [a]\n", 1, "must be text"),
        ("", 1, "name is missing"),
        ("- a\n", 1, "key: value"),
        (b"name: a\nstatus: caf\xe9 au lait\n", 2, "UTF-8"),
        ("name: a\nx: " + "[" * 100_000, 2, "nest"),
        ("name: a\nwaivers:\n  - check: x\n    reason: y\n    until: 01/02/2027\n", 5, "date"),
        ("name: a\nwaivers:\n  - check: x\n", 3, "reason is missing"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_record_names_its_line_and_cause(tmp_path, typed, line, cause):
    (fault,) = entry(tmp_path, typed).faults
    assert (fault.path, fault.line) == ("projects/shop/project.yml", line) and cause in fault.message


def test_broken_files_come_first_and_spoil_only_themselves(fleet):
    fleet.project("fine")
    fleet.project("torn-handoff")
    fleet.write("projects/torn-handoff/HANDOFF.yml", "active: true\ncheckpoint_at: yesterday\n")
    fleet.write("projects/unnamed/SPEC.md", "# Spec")
    fleet.record("piped")
    fleet.write("projects/piped/project.yml", None)
    os.mkfifo(fleet.root / "projects/piped/project.yml")
    fleet.write("standards.yml", "checks: [")
    fleet.write("infra/hosts.yml", "hosts:\n  - id: here\n  - id: bad\n    ssh_alias: -oProxyCommand=x\n")
    rows = fleet.rows()
    assert [row["level"] for row in rows.values()] == ["unreadable"] * 3 + ["healthy"]
    assert rows["torn-handoff"]["standards"]["git-repo-present"]["status"] == "pass"
    assert rows["torn-handoff"]["standards"]["handoff-ready"]["status"] == "unknown"
    said = fleet.cockpit("fleet").stdout
    assert said.index("infra/hosts.yml, line 4") < said.index("torn-handoff/HANDOFF.yml, line 2") < said.index("fine")
    assert "standards.yml, line 1" in said
    for command in ("fleet show piped", "fleet standards", "fleet hosts"):
        assert ", line " in fleet.cockpit(command).stdout


def test_empty_and_stray_files_change_nothing(fleet):
    fleet.project("shop")
    before = fleet.answers("shop")
    strays = ("projects/.DS_Store", "projects/README.md", "projects/shop/STATUS.md", "../code/shop/HANDOFF.yml")
    for name in ("standards.yml", "infra/hosts.yml", *strays):
        fleet.write(name, "")
    (fleet.root / "projects/empty").mkdir()
    assert fleet.answers("shop") == before and list(fleet.rows()) == ["shop"] and not fleet.json("fleet")["warnings"]


def test_a_control_room_folder_opens_unchanged(fleet):
    hosts = "hosts:\n- {id: pad, role: workstation, live_monitored: false}\n- {id: den, live_monitored: true}\n"
    fleet.write("infra/hosts.yml", hosts)
    fleet.write("standards.yml", "checks:\n- {id: repo, type: git-repo-present}\n- {id: kept, type: backup-fresh}\n")
    fleet.project("wiki", "host: den\nkey: WK\nrepo: {default_branch: main}\ncontainers: [{compose_file: a.yml}]")
    fleet.project("draft", "host: pad")
    fleet.project("lost", "host: attic")
    before = {path: path.read_bytes() for path in fleet.root.rglob("*") if path.is_file()}
    assert fleet.answers("wiki") == {"repo": "pass", "kept": "unknown"}
    assert "no ssh_alias" in fleet.row("draft")["standards"]["repo"]["message"]
    assert "not in infra/hosts.yml" in fleet.row("lost")["standards"]["repo"]["message"]
    assert before == {path: path.read_bytes() for path in fleet.root.rglob("*") if path.is_file()}


def test_an_edit_keeps_comments_unknown_keys_and_line_ends(fleet):
    typed = "\ufeff# mine\r\n---\r\ntitle:   'Café'\r\nStatus: Idea  # for now\r\ngraduated_project: null\r\nv: 4.10"
    fleet.write("planning/IDEA-7/task.yml", typed.encode())
    fleet.cockpit("fleet idea graduate 7")
    assert fleet.read("planning/IDEA-7/task.yml") == typed.replace("Idea", "graduated").replace("null", "café")
    assert fleet.json("fleet idea new Next")["id"] == "IDEA-8"


@pytest.mark.parametrize(
    "typed",
    [
        "# mine\r\nhosts:\r\n- id: den  # here\r\n  note: |\r\n    two\r\n    lines\r\n\r\n# end\r\nother: 1\r\n",
        "hosts:\n    -   id: den  # here",
        "hosts: [{id: den}]  # here\n",
        "hosts: []  # here\n",
        "hosts:  # here\n",
        "# here\n",
    ],
)
def test_a_host_is_added_to_the_list_however_it_is_laid_out(fleet, typed):
    fleet.write("infra/hosts.yml", typed.encode())
    fleet.cockpit("fleet host add box")
    assert read_fields(str(fleet.root / "infra/hosts.yml"))["hosts"][-1]["ssh_alias"] == "box"
    rest = iter(edited := fleet.read("infra/hosts.yml"))
    assert all(letter in rest for letter in typed.replace(" []", ""))
    assert "\r" not in typed or edited.count("\r\n") == edited.count("\n")


def test_a_file_that_does_not_parse_is_never_written_over(fleet):
    for name, command in (("infra/hosts.yml", "host add box"), ("planning/IDEA-1/task.yml", "idea move 1 ready")):
        fleet.write(name, "title: [open\n")
        assert f"{name}, line 1" in fleet.refusal(f"fleet {command}")["message"]
        assert fleet.read(name) == "title: [open\n"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=("C", "Zl", "Zp")), min_size=1))
def test_any_value_that_is_set_reads_back(tmp_path_factory, value):
    (path := tmp_path_factory.mktemp("edit") / "task.yml").write_text("a: 1  # one\nb:\n")
    set_fields(str(path.parent), str(path), {"b": value, "c": value})
    assert read_fields(str(path)) == {"a": "1", "b": value, "c": value}


def test_stored_text_cannot_drive_the_terminal_and_a_link_shows_no_other_file(fleet):
    fleet.record("shop", 'status: "\\e[2Jgone"')
    fleet.write("projects/shop/STATUS.md", "\x1b]0;title\x07")
    (fleet.home / "secret").write_text("hunter2")
    (fleet.root / "projects/shop/SPEC.md").symlink_to(fleet.home / "secret")
    said = fleet.cockpit("fleet").stdout + fleet.cockpit("fleet show shop").stdout
    assert "\\x1b[2Jgone" in said and "\x1b" not in said and "hunter2" not in said
