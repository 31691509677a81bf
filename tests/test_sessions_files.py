"""Session files as people save them, and edits that keep them so."""

import json
import os
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from session_rig import EXPORT, FIRST_LOG, LOGIN, PROMPTS, SEARCH, STATE, Sessions, prompt

from glass_cockpit.sessions.frontmatter import Broken, read_fields, simple_fields
from glass_cockpit.sessions.frontmatter_yaml import entries, with_fields
from glass_cockpit.sessions.json_text import with_members
from glass_cockpit.sessions.names import phase_key
from glass_cockpit.sessions.pages import focus, next_three


@pytest.fixture
def project(tmp_path):
    return Sessions(tmp_path).start_project()


def resave(project, change):
    for path in (STATE, LOGIN, SEARCH, EXPORT, FIRST_LOG):
        project.write(path, change(project.read(path)).encode())


def four_ten(project):
    project.edit(FIRST_LOG, "login", "[4.1, 4.10]")
    project.set(phases_shipped=["4.1", "phase-4.10"])


def accents(project):
    (project.root / SEARCH).rename(project.root / PROMPTS / "E\u0301TE\u0301 検索.md")
    project.set(next_phase="été-検索", next_prompt=f"{PROMPTS}/ÉTÉ 検索.md", phases_queued=["export"])


def linked_folder(project):
    (project.root / "session-logs").rename(project.root / "docs/logs")
    (project.root / "session-logs").symlink_to("docs/logs")
    project.set(notes="The logs moved")


FORMS = {
    "CRLF": lambda project: resave(project, lambda text: text.replace("\n", "\r\n")),
    "a BOM": lambda project: resave(project, lambda text: "\ufeff" + text),
    "blank lines first": lambda project: resave(project, lambda text: "\n \n" + text),
    "trailing spaces": lambda project: resave(project, lambda text: text.replace("\n", " \t\n")),
    "capitals": lambda project: resave(project, lambda text: text.replace("status: s", "Status: S")),
    "In Progress": lambda project: project.edit(SEARCH, "queued", '"In Progress"  # since Monday'),
    "4.10": four_ten,
    "backslashes": lambda project: project.set(next_prompt=".\\" + SEARCH.replace("/", "\\")),
    "a log's path": lambda project: project.edit(LOGIN, "session-logs/", ".\\session-logs\\"),
    "a log's id": lambda project: project.edit(LOGIN, FIRST_LOG, "24-01-01-001-login"),
    "a list of logs": lambda project: project.edit(LOGIN, f" {FIRST_LOG}", f"\n  - '{FIRST_LOG}'\n  - {FIRST_LOG}"),
    "an id with .md": lambda project: project.set(last_session_id="24-01-01-001-login.md"),
    "a local date": lambda project: project.set(updated_at="31.01.2024"),
    "accents": accents,
    "a README": lambda project: [project.write(f"{folder}/README.md", "Notes") for folder in (PROMPTS, "session-logs")],
    "placeholders": lambda project: project.write(EXPORT, prompt(next_after="<id>", parent_prompt="a/<parent>.md # x")),
    "markers as an example": lambda project: project.edit(EXPORT, "Make", "```\n<<<<<<< HEAD\n```\nTitle\n=======\n"),
    "Latin-1": lambda project: project.write(SEARCH, prompt(owner="Zoé").encode("latin-1")),
    "a linked folder": linked_folder,
    "0.1's migrations": lambda project: project.set(migrations_dir="drizzle", migrations_applied=[]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_and_closes_like_a_clean_one(project, form):
    FORMS[form](project)
    project.commit()
    assert project.findings() == project.findings("--at HEAD") == []
    project.new_log()
    assert project.json("close")["next_phase"] == "export"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("phase-4.6-auth", "PHASE-4-6-AUTH.md", True),
        ("Phase 2: log_in", "2-login", True),
        ("été—4·6", "ÉTÉ-4.6.md", True),
        ("4.6", "46", False),
        ("4.1", "4.10", False),
        ("phaser", "r", False),
        ("検索", "輸出", False),
    ],
)
def test_names_match_without_case_prefix_or_punctuation(one, other, same):
    assert (phase_key(one) == phase_key(other)) == same


def test_close_changes_only_its_own_values(project):
    before = "\ufeff\n---\n# Mine\nowner:   Zoé # and Al\nstatus: queued  # soon\nsession_log:\nsize: 4.10\n---\nText"
    project.write(SEARCH, before.replace("\n", "\r\n").encode())
    project.edit(
        STATE, '[\n    "search",\n    "export"\n  ]', '["search", "export"],\n  "own": {"n": 1.50, "é": "\\u00e9"}'
    )
    project.write(STATE, ("\ufeff" + project.read(STATE).replace("  ", "\t").replace("\n", "\r\n")).encode())
    (project.root / SEARCH).chmod(0o600)
    log = project.new_log()
    session = project.json("close")["session_id"]
    after = (
        before.replace("queued", "shipped")
        .replace("_log:", f"_log: {log}")
        .replace("0\n-", f"0\nsession_id: {session}\n-")
    )
    assert project.read(SEARCH) == after.replace("\n", "\r\n")
    assert (project.root / SEARCH).stat().st_mode & 0o777 == 0o600
    lists = (
        '[\n\t\t"login",\n\t\t"search"\n\t],\n\t"phases_queued": ["export"],\n\t"own": {"n": 1.50, "é": "\\u00e9"},\n\t'
    )
    assert project.read(STATE).startswith('\ufeff{\r\n\t"updated_at"')
    assert lists.replace("\n", "\r\n") in project.read(STATE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\nphase:\n  - a  # first\n# last\n---\n", '---\nphase:\n  - a  # first\n  - "4.10"\n# last\n---\n'),
        ("---\nphase: >\n  b\nx: 1\n---\n", '---\nphase: [a, "4.10"]\nx: 1\n---\n'),
        ("---\né: 検索\nphase: # none\n---\n", '---\né: 検索\nphase: [a, "4.10"] # none\n---\n'),
        ("\ufeff# Log\r\n", '\ufeff---\r\nphase: [a, "4.10"]\r\n---\r\n\r\n# Log\r\n'),
    ],
)
def test_an_edit_keeps_the_frontmatters_layout(before, after):
    assert with_fields(before.encode(), {"phase": ["a", "4.10"]}).decode() == after


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("\n---\nstatus: queued\n", 2),
        ("---\nstatus: queued\nstatus: shipped\n---\n", 3),
        ("---\nstatus: queued\ntitle: a: b\n---\n", 3),
        ('---\nstatus: "queued\ntitle: a\n---\n', 2),
        ("---\rstatus: queued\r---\r", 1),
        ("---\nJust words\n---\n", 2),
        ("---\na: " + "[" * 100_000 + "\n---\n", 2),
    ],
    ids=["unclosed", "twice", "colon", "quote", "CR", "prose", "deep"],
)
def test_broken_frontmatter_gets_its_line_and_column(text, line):
    with pytest.raises(Broken) as caught:
        read_fields(text.encode())
    assert caught.value.line == line and caught.value.column


PIECES = [
    "a",
    "4.10",
    "é",
    " ",
    " ",
    ":",
    "#",
    " #",
    "'",
    '"',
    "[",
    "]",
    ",",
    ", ",
    "-",
    "\n- ",
    "\n  - ",
    "\\",
    "<",
    "~",
    "\t",
]
VALUES = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
LINES = st.tuples(st.sampled_from(["a: ", "b: ", "c:", "d: [a", "e:\n- a", "# ", " ", ""]), VALUES).map("".join)


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(st.lists(LINES, min_size=1, max_size=3))
def test_the_quick_reader_never_disagrees_with_yaml(lines):
    text = "".join(f"{line}\n" for line in lines)
    if (fields := simple_fields(text)) is not None:
        assert fields == {key: entry.values for key, entry in entries(text).items()}


JSON = st.recursive(
    st.none() | st.text('a"\\{},: é'), lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner)
)
OBJECTS = st.dictionaries(st.sampled_from("abcd"), JSON, min_size=1)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(OBJECTS, OBJECTS, st.sampled_from([None, 0, 2, "\t"]))
def test_editing_the_state_gives_the_values_in_their_order(before, changes, indent):
    edited = json.loads(with_members(json.dumps(before, indent=indent), changes))
    assert list(edited.items()) == list((before | changes).items())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1, column 1"),
        (b"[]", "one JSON object"),
        (b'{\n"a": NaN}', "line 2, column 6"),
        (b'{\n<<<<<<< HEAD\n"a": 1\n=======\n', "line 2, column 1: a merge"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b"[" * 100_000, "nested"),
    ],
    ids=["empty", "list", "NaN", "conflict", "UTF-16", "deep"],
)
def test_a_broken_state_is_explained_and_never_written_over(project, content, cause):
    project.new_log()
    project.write(STATE, content)
    assert cause in project.findings("--fix")[0]["message"]
    assert cause in project.cockpit("status").stdout
    for command in ("next", "close", "new prompt more", "unship login --why Slow"):
        assert cause in project.refusal(command)["message"]
    assert (project.root / STATE).read_bytes() == content


def test_odd_files_and_names_neither_hang_nor_crash(project):
    os.mkfifo(project.root / PROMPTS / "PIPE.md")
    (project.root / PROMPTS / "LOOP.md").symlink_to("LOOP.md")
    project.write(f"{PROMPTS}/FOLDER.md/a", "")
    project.write(f"{PROMPTS}/HUGE.md", prompt() + "x" * (5 << 20))
    project.set(next_prompt="a\0b/\ud800.md")
    assert project.problems("--no-git") == {"next-prompt-missing": "fail", "prompt-unreadable": "fail"}
    assert r"a\x00b" in project.cockpit("status").stdout


@pytest.mark.parametrize("heading", ["## Now — Next 3", "## NOW - next 3 to ship (in order)", "### Now: Next to ship"])
@pytest.mark.parametrize(
    "items",
    [
        "1.\xa0A\r2. B",
        "| # | Item |\n|--|:-:|\n| 1 | A |\n| 2 | B |\n\nNo more.",
        "In order:\n1) A\n   - a detail\n#12 too\n- B",
    ],
)
def test_the_next_three_are_found_under_any_spelling_of_their_heading(heading, items):
    assert next_three(f"# Roadmap\n\n{heading}\n\n{items}\n\n---\n\n## Blocked\n- C\n") == ["A", "B"]
    assert focus("# Now\n## Current Focus (1 sentence)\n<!-- x -->\nA\nB\n\n---\n## Then\nC") == "A B"


@pytest.mark.parametrize("blocking", [True, False])
def test_ten_megabytes_of_json_arrive_whole_through_a_slow_pipe(project, blocking):
    project.set(phases_shipped=["login", *(f"{number}-{'x' * 500}" for number in range(10_000))])
    reading, writing = os.pipe()
    os.set_blocking(writing, blocking)
    process = project.start("cockpit check --json", stdout=writing, stderr=subprocess.DEVNULL)
    os.close(writing)
    with open(reading, "rb") as pipe:
        output = pipe.read(1)
        time.sleep(0.1)
        output += pipe.read()
    assert len(output) > 10 << 20
    assert (json.loads(output)["summary"]["fail"], process.wait()) == (10_000, 1)
