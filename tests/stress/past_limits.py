"""Past each stated limit comes a clear answer, within a cap on memory and time."""

import json
import os

import pytest
from board_rig import Server
from fleet_rig import Fleet
from scenes import Project
from session_rig import SEARCH, STATE

CAPPED = "prlimit --data=1000000000 --cpu=10 cockpit --json"
LONG, HUGE = "x" * 20_001, 3 * 1024**3
TEXTS = [
    *("run -- true {}", "run --shell -- {}", "claim {} --cite results.json#acc", "claim Holds --cite {}"),
    *("claim Holds --cite results.json#acc --expect {}", "retire C --why {}", "report {}", "report Done --why {}"),
    *(
        "plan {} --stage One",
        "plan Study --stage {}",
        "task {}",
        "task One --summary {}",
        "hypothesis {}",
        "premise {}",
    ),
    *("decide {} --option a --option b", "decide Which --option {} --option b", "canvas note {}", "canvas note One {}"),
    *("canvas note One --kind web --url https://{}", "review add grade.py 1 {}", "start {}", "unship login --why {}"),
    *("checkpoint --done {} --next More", "checkpoint --done Some --next More --blocker {}", "fleet idea new {}"),
]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def answer(repo, arguments):
    done = repo.call(f"{CAPPED} {arguments}", expect=None)
    assert done.returncode in (0, 1, 2) and json.loads(done.stdout).get("error", {}).get("code") != "fault", done
    return done.stdout


def swell(path):
    """The rest is a hole, which takes no space."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.truncate(path, HUGE)


def test_text(project):
    project.cockpit("start Work")
    project.edit("grade.py", "def", "# Why\ndef")
    for arguments in TEXTS:
        assert "the limit is 20,000" in answer(project, arguments.format(LONG).replace(" C ", f" {project.claim_id} "))
    assert LONG not in project.log_text()


@pytest.mark.parametrize(
    ("line", "name", "said"),
    [
        (f"truncate -s {HUGE} out.json", "out.json", "256 MB"),
        (f"truncate -s {HUGE} out.csv", "out.csv", "256 MB"),
        ("yes [ | head -n 101 > out.json; yes ] | head -n 101 >> out.json", "out.json", "100 deep"),
        ("yes [ | head -n 5000000 > out.json", "out.json", "100 deep"),
        ("yes [ | head -n 5000000 | tr -d [:space:] > out.jsonl", "out.jsonl", "100 deep"),
    ],
)
def test_a_cited_file(project, line, name, said):
    assert "succeeded" in answer(project, f"run -- sh -c '{line}'")
    assert said in answer(project, f"claim Holds --cite {name}#0")


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        (".cockpit/config.toml", "check", "4 MB"),
        (".cockpit/events/huge.jsonl", "check", "4 MB"),
        (SEARCH, "check", "4 MB"),
        (STATE, "check", "32 MB"),
        ("paper.md", "check", "summary"),
        ("cockpit/now.md", "overview", "claims"),
        ("cockpit/templates/session-log.md", "new log work", "4 MB"),
        ("AGENTS.md", "init", "4 MB"),
        (".claude/settings.json", "init", "4 MB"),
        ("diagram.json", "canvas diagram diagram.json", "4 MB"),
        ("grade.py", "check", "stale"),
        ("grade.py", "graph", "grade.py"),
        ("grade.py", "review", "findings"),
        ("grade.py", "why grade.py", "grade.py"),
        ("grade.py", "report Grown", "grade.py"),
        ("results.json", "check", "summary"),
    ],
)
def test_a_huge_file(project, name, arguments, said):
    swell(project.root / name)
    assert said in answer(project, arguments)


@pytest.mark.parametrize(
    ("name", "text", "arguments", "said"),
    [
        (SEARCH, "---\nstatus: NESTED\n---\n", "check", "nest"),
        (STATE, '{"phases_queued": NESTED}', "check", "state-invalid"),
        (".cockpit/config.toml", "ignore = NESTED", "check", "config-invalid"),
        (".claude/settings.json", '{"hooks": NESTED}', "init", "by_hand"),
        ("diagram.json", '{"nodes": NESTED}', "canvas diagram diagram.json", "error"),
        ("grade.py", "x = NESTED", "check", "stale"),
        ("grade.py", "x = NESTED", "review", "findings"),
        ("deep.js", "x = NESTED", "graph", "communities"),
    ],
)
@pytest.mark.parametrize("depth", [101, 500_000])
def test_deep_nesting(project, name, text, arguments, said, depth):
    project.write(name, text.replace("NESTED", "[" * depth + "]" * depth))
    assert said in answer(project, arguments)


@pytest.mark.parametrize("name", ["config.yml", "infra/hosts.yml", "projects/a/project.yml", "projects/a/HANDOFF.yml"])
def test_the_fleets_files(tmp_path, name):
    fleet = Fleet(tmp_path)
    fleet.project("a")
    fleet.write(name, "name: " + "[" * 500_000)
    assert "nest" in answer(fleet, "fleet")
    swell(fleet.root / name)
    assert "4 MB" in answer(fleet, "fleet")


def test_an_event(project):
    nodes = [{"id": f"n{number}", "label": "x" * 10_000} for number in range(500)]
    project.write("diagram.json", json.dumps({"meta": {"title": "Large"}, "nodes": nodes}))
    assert "4 MB" in answer(project, "canvas diagram diagram.json")


def test_stored_output(project):
    project.call(["sh", "-c", f"{CAPPED} run -- head -c 1500000000 /dev/zero >/dev/null 2>&1"])
    sizes = [path.stat().st_size for path in (project.root / ".cockpit/local").rglob("output")]
    assert 9 * 1024**2 < max(sizes) <= 10 * 1024**2


def test_a_data_set_has_no_limit(project):
    swell(project.root / "data.bin")
    assert "succeeded" in answer(project, "run -- sh -c 'head -c 1 data.bin > out.txt'")
    assert '"valid"' in answer(project, "claim Holds --cite out.txt")


def test_a_request_body(project):
    with Server(project) as server:
        assert server.request("/api/answer", b"x" * (1024**2 + 1)).status == 413
