"""`impact` names exactly what the engine then finds broken."""

import ast
import asyncio
from pathlib import Path

import pytest
from agent_rig import connect
from rig import Repo


def functions(repo, path):
    """Each function's qualified name and last statement."""

    def inside(node, prefix):
        for child in ast.iter_child_nodes(node):
            is_named = isinstance(child, ast.FunctionDef | ast.ClassDef)
            yield from [(prefix + child.name, child.body[-1])] if isinstance(child, ast.FunctionDef) else []
            yield from inside(child, f"{prefix}{child.name}." if is_named else prefix)

    return inside(ast.parse(repo.read(path)), "")


def broken_by(repo, path, content):
    original = repo.read(path)
    repo.write(path, content.encode())
    claims = {claim["id"] for claim in repo.claims() if claim["status"] != "valid"}
    runs = {run["id"] for run in repo.json("runs")["runs"] if run["stale"]}
    repo.write(path, original.encode())
    return claims, runs


def named(repo, target):
    answer = repo.json(f"impact {target}")
    return set(answer["claims"]), set(answer["runs"])


def agreed_counts(repo, paths):
    """Edits every function in turn, and gives the number of claims that each edit broke."""
    counts = []
    for path in paths:
        for name, last in functions(repo, path):
            lines = repo.read(path).splitlines(keepends=True)
            lines.insert(last.end_lineno, " " * last.col_offset + "print('edited')\n")
            if lines[last.lineno - 1][: last.col_offset].isspace():
                said = named(repo, f"{path}::{name}")
                assert said == broken_by(repo, path, "".join(lines)), name
                counts.append(len(said[0]))
    return counts


def test_it_agrees_with_the_engine_on_every_function_and_data_file_of_the_demo(repo):
    repo.cockpit("demo ../study")
    demo = Repo(repo.folder, "study", init=False)
    assert {1, 4, 6} <= {*agreed_counts(demo, sorted(path.name for path in Path(demo.root).glob("*.py")))}
    for path in ("words.txt", "typos.csv", "README.md"):
        assert named(demo, path) == broken_by(demo, path, demo.read(path) + "x\n")
    assert demo.statuses() == ["valid"] * 6 and demo.git("status --short") == ""


@pytest.mark.parametrize("version", ["3.11", "3.15"])
def test_it_agrees_whether_reach_is_static_or_seen(repo, version):
    repo.use_version(version)
    source = """
        class Box:
            def used(self):
                def inner():
                    return 1
                return inner() if self else self.idle()

            def idle(self):
                return 2

        def unused():
            return 3
    """
    repo.write("box.py", source)
    repo.write("main.py", "import json, box\njson.dump({'v': box.Box().used()}, open('out.json', 'w'))\n")
    repo.run("python main.py")
    repo.claim()
    assert agreed_counts(repo, ["box.py"]) == [1, 1, version == "3.11", 0]


def test_code_that_a_run_read_as_data_breaks_it_wherever_it_is_edited(repo):
    repo.write("code/a.py", "def f():\n    return 1\n")
    repo.write("main.py", "import json\njson.dump({'v': len(open('code/a.py').read())}, open('out.json', 'w'))\n")
    repo.run("python main.py")
    repo.claim()
    assert agreed_counts(repo, ["code/a.py"]) == [1]


def test_it_names_callers_and_verified_checkpoints(study):
    study.cockpit("start Working")
    study.cockpit("checkpoint --done Graded --verify 'python eval.py' --next More")
    answer = study.json("impact grade.py::score")
    assert [(caller["path"], caller["name"]) for caller in answer["callers"]] == [("eval.py", "<module>")]
    assert [check["command"] for check in answer["checkpoints"]] == ["python eval.py"]
    assert study.json("impact grade.py::unused")["checkpoints"] == []

    async def ask():
        async with connect(study) as agent:
            assert study.claim_id in await agent("canvas_structure", target="grade.py")
            assert "2 files" in await agent("canvas_structure")

    asyncio.run(ask())


def test_a_claim_that_is_broken_already_is_listed_apart(study):
    study.edit("grade.py", "73", "74")
    answer = study.json("impact grade.py::score")
    assert (answer["claims"], answer["broken_claims"]) == ([], [study.claim_id])


def test_a_wrong_name_gets_the_nearest(study):
    assert "score" in study.refusal("impact grade.py::scor")["fix"]
    assert "grade.py" in study.refusal("impact grader.py")["fix"]
