"""What a run is credited with, and how runs that build on each other go stale and fresh again."""

import subprocess

import pytest
from cases import writes
from rig import wait_for

TABLE = """
    import json, os, sys
    table = json.load(open("out.json")) if os.path.exists("out.json") else {}
    table[sys.argv[1]] = int(open(sys.argv[1] + ".txt").read())
    json.dump(table, open("out.json", "w"))
"""


@pytest.fixture
def chain(repo):
    """main.py reads what prep.py wrote."""
    repo.write("prep.py", "open('features.txt', 'w').write(str(1 + 1))\n")
    repo.write("main.py", writes("int(open('features.txt').read())"))
    repo.run("python prep.py")
    repo.run("python main.py")
    repo.claim()
    return repo


@pytest.fixture
def table(repo):
    """Two runs have each put a row into out.json."""
    repo.write("main.py", TABLE)
    repo.write("base.txt", "1")
    repo.write("combo.txt", "2")
    repo.rows = {arm: repo.run(f"python main.py {arm}")["id"] for arm in ("base", "combo")}
    return repo


def outputs(repo, command):
    (run,) = [event for event in repo.events() if event["type"] == "run_finished" and event["command"][-1] == command]
    return [output["path"] for output in run.get("outputs", [])]


def test_an_upstream_rerun_that_writes_the_same_mends_the_chain(chain):
    chain.edit("prep.py", "1 + 1", "2")
    assert "which wrote features.txt" in chain.reasons()

    chain.run("python prep.py")
    assert chain.status() == "valid"


def test_an_upstream_rerun_that_writes_something_else_needs_the_next_run_too(chain):
    chain.edit("prep.py", "str(1 + 1)", "' 2'")
    chain.run("python prep.py")
    assert chain.status() == "recheck"

    chain.run("python main.py")
    assert chain.status() == "valid"


def test_a_resumed_checkpoint_is_as_stale_as_its_first_run(repo):
    step = "import os\nn = int(open('ckpt').read()) if os.path.exists('ckpt') else int(open('seed.txt').read())\n"
    repo.write("main.py", writes("n", step + "open('ckpt', 'w').write(str(n + 1))"))
    repo.write("seed.txt", "1")
    for _ in range(3):
        repo.run("python main.py")
    repo.claim()
    repo.write("seed.txt", "2")
    assert "seed.txt: changed" in repo.reasons()


def test_each_row_of_a_shared_table_is_its_own_runs(table):
    assert table.json("claim 'It holds' --cite out.json#base")["citations"][0]["run"] == table.rows["base"]
    table.refusal(f"claim 'It holds' --cite {table.rows['combo']}:out.json#base")


def test_a_rerun_that_finds_the_same_value_keeps_its_row(table):
    table.claim("out.json#base")
    table.claim("out.json#combo")
    table.write("base.txt", "01")
    assert table.statuses() == ["recheck", "valid"]

    table.run("python main.py base")
    assert table.statuses() == ["valid", "valid"]


@pytest.mark.parametrize("strace", [True, False])
@pytest.mark.parametrize(
    ("name", "header", "row"), [("t.csv", "acc\n", "$(cat $1.txt)"), ("t.jsonl", "", '{\\"acc\\": $(cat $1.txt)}')]
)
def test_a_row_that_a_shell_appends_is_that_runs_alone(repo, strace, name, header, row):
    repo.use_strace(strace)
    repo.write(name, header)
    repo.write("add.sh", f'echo "{row}" >> {name}\n')
    for arm in ("base", "combo"):
        repo.write(f"{arm}.txt", "1")
    for arm in ("base", "combo"):
        repo.run(f"sh add.sh {arm}")
        repo.claim(f"{name}#-1.acc")
    repo.write("base.txt", "2")
    assert repo.statuses() == ["recheck", "valid"]


@pytest.mark.parametrize("strace", [True, False])
@pytest.mark.parametrize(
    "command", ["touch out.json", "python -c \"import pathlib; pathlib.Path('out.json').touch()\""]
)
def test_touching_a_file_credits_nothing(repo, strace, command):
    repo.use_strace(strace)
    repo.write("out.json", '{"v": 99}')
    repo.run(command)
    repo.refusal("claim 'It holds' --cite out.json#v")


def test_thousands_of_outputs_fold_and_the_results_file_stays_citable(repo):
    frames = "import os\nos.mkdir('out')\nfor n in range(2000):\n    open(f'out/{n}.png', 'w').write('1')\n"
    repo.write("main.py", frames + "open('out/scores.json', 'w').write('{\"v\": 1}')\n")
    repo.run("python main.py")
    assert outputs(repo, "main.py") == ["out/", "out/scores.json"]
    repo.claim("out/scores.json#v")
    assert repo.status() == "valid"


@pytest.mark.parametrize("strace", [True, False])
@pytest.mark.parametrize("program", ["python arm.py", "sh arm.sh"])
def test_parallel_runs_are_not_credited_with_each_others_outputs(repo, strace, program):
    repo.use_strace(strace)
    repo.write("arm.py", "import sys\nopen(f'out/{sys.argv[1]}.json', 'w').write('1')\nsys.stdin.read()\n")
    repo.write("arm.sh", "echo 1 > out/$1.json\ncat > /dev/null\n")
    (repo.root / "out").mkdir()
    running = [repo.start(f"cockpit run -- {program} {arm}", stdin=subprocess.PIPE) for arm in ("base", "combo")]
    wait_for(lambda: len([*(repo.root / "out").iterdir()]) == 2)
    for process in running:
        process.communicate(timeout=60)
    assert (outputs(repo, "base"), outputs(repo, "combo")) == (["out/base.json"], ["out/combo.json"])
