"""Each session rule: trip it, follow its fix, and pass."""

import pytest
from session_rig import EXPORT, FIRST_LOG, LOGIN, PROMPTS, SEARCH, STATE, Sessions, prompt

from glass_cockpit.sessions.rules import RULES


@pytest.fixture
def project(tmp_path):
    return Sessions(tmp_path).start_project()


def setting(**values):
    return lambda project: project.set(**values)


def editing(path, old, new):
    return lambda project: project.edit(path, old, new)


def writing(path, content):
    return lambda project: project.write(path, content)


def both(*steps):
    return lambda project: [step(project) for step in steps]


def a_slice_of_search(project):
    project.write(f"{PROMPTS}/PHASE-4.6A.md", prompt(parent_prompt=SEARCH))
    project.set(next_phase="phase-4.6a")


def a_commit_of_another_branch(project):
    project.git("checkout -qb side")
    project.git("commit -qm side --allow-empty")
    side = project.head()
    project.git("checkout -q main")
    project.set(last_commit=side)


def a_branch_named_like_a_commit(project):
    project.git("branch deadbeef")
    project.set(last_commit="deadbeef")


def bare_template(project):
    project.write(SEARCH, None)
    project.cockpit("new prompt PHASE-SEARCH")


SHIPPED_HOTFIX = setting(phases_shipped=["login", "hotfix"])
MIGRATION = writing("drizzle/0000_users.sql", "")
MAP = writing("cockpit/architecture.md", "| Id | Paths |\n|-|-|\n| A1 | `app.py`, `old/` |\n")
CONFLICT = "<<<<<<< HEAD\nMake it work.\n=======\nMake it fast.\n>>>>>>> side\n"

# The rule, its status, what trips it, words of its message, and what its fix line asks of a person, if it needs one.
CASES = [
    ("state-invalid", "fail", editing(STATE, '"login",', '"login"'), "line 4, column 3",
     editing(STATE, '"login"\n  "', '"login",\n  "')),
    ("state-invalid", "fail", editing(STATE, '  "next_phase"', '  "next_phase": "x",\n  "next_phase"'),
     "line 5, column 3: next_phase is given twice", editing(STATE, '  "next_phase": "x",\n', "")),
    ("state-invalid", "fail", editing(STATE, "updated_at", "updated"), "updated_at is missing",
     setting(updated_at="2024-01-01")),
    ("state-invalid", "fail", setting(phases_shipped="login"), "must be a list", setting(phases_shipped=["login"])),
    ("state-invalid", "fail", setting(logs_dir="../logs"), "inside the project", setting(logs_dir="session-logs")),
    ("next-prompt-missing", "fail", setting(next_prompt=f"{PROMPTS}/PHASE-SERCH.md"), "not a file", None),
    ("next-prompt-missing", "fail", setting(next_prompt=PROMPTS), "not a file", None),
    ("next-prompt-missing", "fail", setting(next_prompt="none"), "null", None),
    ("next-prompt-missing", "fail", setting(next_prompt=None), "null", None),
    ("next-prompt-missing", "fail", both(writing("../x.md", prompt()), setting(next_prompt="../x.md")), "outside",
     None),
    ("next-prompt-closed", "fail", editing(SEARCH, "queued", "archived"), "archived", None),
    ("next-prompt-closed", "fail", setting(next_phase="signup", next_prompt=LOGIN), "shipped", None),
    ("next-phase-mismatch", "fail", a_slice_of_search, "PHASE-4.6A.md", None),
    ("next-phase-mismatch", "fail", setting(next_phase="Login"), "already shipped", None),
    ("next-phase-mismatch", "fail", setting(next_phase=None), "no phase", None),
    ("parked-with-queue", "fail", setting(next_phase=None, next_prompt=None), "search, export", None),
    ("session-log-missing", "fail", setting(last_session_id="24-01-01-002-login"), "no such log", None),
    ("session-log-missing", "warn", Sessions.new_log, "newer", lambda project: project.cockpit("close")),
    ("last-commit-unknown", "fail", setting(last_commit="0123456"), "history", None),
    ("last-commit-unknown", "fail", setting(last_commit="HEAD"), "not a commit id", None),
    ("last-commit-unknown", "fail", a_commit_of_another_branch, "history", None),
    ("last-commit-unknown", "fail", a_branch_named_like_a_commit, "history", None),
    ("last-commit-unknown", "warn", setting(last_commit="pending"), "pending", None),
    ("unrecorded-work", "warn", writing("app.py", "pass"), "1 commit of work",
     both(Sessions.new_log, lambda project: project.cockpit("close --unfinished"))),
    ("phase-duplicated", "fail", setting(phases_shipped=["login", "Phase-Login"]), "twice", None),
    ("phase-duplicated", "fail", setting(phases_queued=["search", "login"]), "Both", None),
    ("phase-without-log", "fail", SHIPPED_HOTFIX, "hotfix", editing(FIRST_LOG, "login", "[login, hotfix]")),
    ("migrations-mismatch", "fail", both(MIGRATION, setting(migrations_applied=[])), "0000_users", None),
    ("migrations-mismatch", "fail", both(MIGRATION, setting(migrations_applied=["0000_users", "0001_x"])), "0001_x",
     None),
    ("migrations-mismatch", "fail", both(MIGRATION, setting(migrations_applied=["0000_users"], migrations_dir="db")),
     "db is gone", setting(migrations_dir="drizzle")),
    ("shipped-log-pending", "fail", editing(LOGIN, FIRST_LOG, "pending"), "no log",
     editing(LOGIN, "pending", FIRST_LOG)),
    ("shipped-log-missing", "fail", editing(LOGIN, ".md", ".md, session-logs"), "log session-logs is not",
     editing(LOGIN, ", session-logs", "")),
    ("prompt-unreadable", "fail", editing(EXPORT, "pending", "[pending"), "line 3", editing(EXPORT, "[", "")),
    ("prompt-unreadable", "fail", editing(EXPORT, "Make it work.\n", CONFLICT), "line 8", writing(EXPORT, prompt())),
    ("prompt-unreadable", "warn", writing(EXPORT, "# Export"), "no frontmatter", writing(EXPORT, prompt())),
    ("prompt-unreadable", "warn", editing(EXPORT, "queued", "soon"), "'soon'", editing(EXPORT, "soon", "queued")),
    ("prompt-chain", "fail", editing(SEARCH, "PHASE-LOGIN", "signup"), "signup", editing(SEARCH, "signup", "login")),
    ("prompt-chain", "fail", both(editing(SEARCH, "LOGIN", "EXPORT"), writing(EXPORT, prompt(parent_prompt=SEARCH))),
     "each other", writing(EXPORT, prompt())),
    ("prompt-unedited", "warn", bare_template, "bare", editing(SEARCH, "## Context", "Search works.\n\n## Context")),
    ("segment-missing", "warn", MAP, "line 3: old/ of A1", editing("cockpit/architecture.md", ", `old/`", "")),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "status", "trip", "words", "mend"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_trips_alone_and_its_fix_mends_it(project, rule, status, trip, words, mend):
    trip(project)
    project.commit()
    (finding,) = project.findings()
    assert (finding["rule"], finding["status"]) == (rule, status)
    assert words in finding["message"] and finding["fix"]
    assert project.findings("--at HEAD") == [finding]
    mend(project) if mend else project.follow(finding["fix"])
    project.commit()
    assert project.findings() == []


def test_every_rule_has_a_case():
    assert {rule.name for rule in RULES} == {case[0] for case in CASES} | {"uncommitted-state"}


@pytest.mark.parametrize("path", [EXPORT, "cockpit/now.md", ".cockpit/events/a.jsonl"])
def test_uncommitted_session_files_warn_until_they_are_committed(project, path):
    project.write(path, prompt() if path == EXPORT else "")
    project.write("cockpit/.DS_Store", "")
    (finding,) = project.findings()
    assert (finding["rule"], finding["path"]) == ("uncommitted-state", path)
    project.follow(finding["fix"])
    assert project.findings() == []


@pytest.mark.parametrize("pattern", ["docs/", "*.md", "sessions"])
def test_ignored_session_files_warn(project, pattern):
    project.git("rm -qr --cached docs")
    project.write(".gitignore", f"{pattern}\n")
    project.set(notes="Recorded")
    project.commit()
    (finding,) = project.findings()
    assert (finding["rule"], finding["status"]) == ("uncommitted-state", "warn") and "ignores" in finding["message"]
    assert pattern in project.call(finding["fix"].partition(": ")[2]).stdout


def test_a_missing_prompt_is_made_by_its_fix_where_the_state_looks_for_it(project):
    project.set(next_phase="4.6", next_prompt="plans/Phase-4.6-billing.md")
    project.follow(project.findings()[0]["fix"])
    assert project.state()["next_phase"] == "4.6"
    assert project.problems() == {"prompt-unedited": "warn", "uncommitted-state": "warn"}


def test_a_link_out_of_the_project_is_no_prompt(project):
    project.write("../private.md", prompt())
    project.write(SEARCH, None)
    (project.root / SEARCH).symlink_to(project.folder / "private.md")
    project.commit()
    assert project.problems()["next-prompt-missing"] == project.problems("--at HEAD")["next-prompt-missing"] == "fail"


def test_other_rules_run_beside_a_broken_state_and_fix_leaves_it_alone(project):
    project.set(phases_shipped=["login", "login"], next_prompt=7)
    project.commit()
    assert project.problems("--fix") == {"state-invalid": "fail", "phase-duplicated": "fail"}
    project.write(STATE, "{")
    project.edit(LOGIN, FIRST_LOG, "pending")
    project.commit()
    assert project.problems("--fix") == {"state-invalid": "fail", "shipped-log-pending": "fail"}
    assert project.git("status --porcelain") == ""


def test_deleting_the_state_does_not_turn_the_gate_off(project):
    project.cockpit("init --only sessions")
    project.write(STATE, None)
    assert project.problems() == {"state-invalid": "fail"}


def test_phases_before_the_first_that_a_log_names_need_none(project):
    project.set(phases_shipped=["prototype", "login"])
    project.commit()
    assert project.findings() == []


def test_only_commits_of_work_count_as_unrecorded(project):
    for path in ("app.py", "cockpit/now.md", "lib.py", ".cockpit/config.toml"):
        project.write(path, "# More\n")
        project.commit()
    assert project.findings()[0]["message"].startswith("2 commits")


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["0000_a.sql", "meta/_journal.json", "schema.ts"], ["0000_a"]),
        (["20240101_init/migration.sql", "migration_lock.toml"], ["20240101_init"]),
        (["env.py", "script.py.mako", "versions/ae10_add.py", "versions/__pycache__/x.pyc"], ["ae10_add"]),
        (["__init__.py", "0001_initial.py"], ["0001_initial"]),
        (["20240101120000_create_users.rb", ".keep"], ["20240101120000_create_users"]),
        (
            ["1_a.up.sql", "1_a.down.sql", "2_b/up.sql", "2_b/down.sql", "3_c_up.sql", "3_c_down.sql"],
            ["1_a", "2_b", "3_c"],
        ),
        (["1_sign_up.sql", "2_index.js", "README.md"], ["1_sign_up", "2_index"]),
    ],
    ids=["drizzle", "prisma", "alembic", "django", "rails", "pairs", "others"],
)
def test_migrations_are_known_in_each_layout(project, files, names):
    for file in files:
        project.write(f"db/{file}", "")
    project.set(migrations_dir="./db/", migrations_applied=[])
    assert project.json("check --fix")["mended"]
    assert project.state()["migrations_applied"] == names
    for spelled in ([name.partition("_")[0] for name in names], [f"db/{name}.sql" for name in names]):
        project.set(migrations_applied=spelled)
        assert "migrations-mismatch" not in project.problems()


def test_paths_are_found_in_any_layout_of_the_map_and_code_is_not_taken_for_one(project):
    project.write("src/[id]/page.ts", "")
    project.write(
        "cockpit/architecture.md",
        """
        It serves `/api/users` with `os.path`, and keeps `settings.json` somewhere.

        ### A1 — Pages
        Paths: `src/[id]/page.ts:12`, `src/**/*.ts`, `lost.py`

        - **T3** Tests: `tests/*.py`

        | Id | What | Where |
        | :-- | --- | --- |
        | B2 | Takes `text/html` | app.py, .\\src\\old.py |

        ```
        `example/only.py`
        ```
        """,
    )
    gone = [finding["message"].partition(": ")[2] for finding in project.findings("--no-git")]
    assert gone == ["lost.py of A1 is gone", "tests/*.py of T3 is gone", ".\\src\\old.py of B2 is gone"]


def test_a_rule_can_be_turned_off_for_check_next_and_close(project):
    project.write(".cockpit/config.toml", '[rules]\nphase-without-log = "off"')
    SHIPPED_HOTFIX(project)
    project.new_log()
    for command in ("check", "next", "close"):
        project.cockpit(command)
