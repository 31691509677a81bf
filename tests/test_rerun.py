"""`cockpit rerun`: the least work, the truth, and nothing that a person did not allow."""

import os
import re
import signal

import anyio
import pytest
from agent_rig import CLAUDE, connect, decisions
from rig import wait_for

# The data set is the table of English month names and lengths that Python's `calendar` ships.
STAGES = {
    "prepare": "import calendar\nsave('data', [[calendar.month_name[m], calendar.mdays[m]] for m in range(1, 13)])",
    "train": "save('model', max(days for _, days in load('data')))",
    "evaluate": "save('score', {'v': sum(days == load('model') for _, days in load('data')) / 12})",
    "plot": "save('plot', '#' * int(20 * load('score')['v']))",
}
FILES = "import json\nload = lambda n: json.load(open(n + '.json'))\n"
FILES += "save = lambda n, v: json.dump(v, open(n + '.json', 'w'))\n"


@pytest.fixture
def pipeline(repo):
    for name, source in STAGES.items():
        repo.write(f"{name}.py", FILES + source)
        repo.run(f"python {name}.py")
    repo.claim_id = repo.claim("score.json#v", "It gets 58.3% right")
    repo.claim("plot.json")
    return repo


def rerun(repo, arguments="", expect=0, **options):
    return [step["status"] for step in repo.json(f"rerun {arguments}", expect, **options)["steps"]]


def test_it_does_the_least_work_and_tells_the_truth(pipeline):
    pipeline.write("paper.md", f"It gets 58.3%<!-- cockpit:{pipeline.claim_id} --> right.\n")
    pipeline.edit("prepare.py", "import calendar", "import calendar  # the data")
    assert rerun(pipeline) == []
    pipeline.edit("prepare.py", "range(1, 13)", "range(1, 12 + 1)")
    assert rerun(pipeline) == ["succeeded", "skipped", "skipped", "skipped"]
    pipeline.edit("evaluate.py", "days ==", "days <")
    said = pipeline.cockpit("rerun --jobs 3", expect=1).stdout
    assert said.startswith("Plan: 2 commands") and re.search(r"score.json#v +0.583\d+ +0.416\d+ +contradicted", said)
    assert pipeline.statuses() == ["contradicted"] * 2 and len(pipeline.json("runs")["runs"]) == 7
    assert ("paper.md", 1) in [(f.get("path"), f.get("line")) for f in pipeline.json("check", 1)["findings"]]


def test_a_failure_holds_back_what_follows_and_a_missing_input_is_made_again(pipeline):
    pipeline.edit("train.py", "save('model'", "save(oops")
    assert rerun(pipeline, expect=1) == ["failed", "blocked", "blocked"]
    pipeline.edit("train.py", "save(oops", "save('model'")
    assert pipeline.statuses() == ["valid"] * 2
    pipeline.write("data.json", None)
    assert rerun(pipeline).count("succeeded") == 1
    pipeline.edit("score.json", "0.58", "0.98")
    assert rerun(pipeline)[0] == "succeeded"


def test_a_clone_is_told_how_to_make_the_inputs_that_git_ignores(pipeline):
    pipeline.write(".gitignore", "data.json\n")
    pipeline.write("score.py", FILES + "save('out', {'v': len(load('data'))})")
    pipeline.run("python score.py")
    claim = pipeline.claim()
    pipeline.commit()
    clone = pipeline.clone()
    assert f"cockpit rerun {claim}" in [finding.get("fix") for finding in clone.json("check", None)["findings"]]
    assert rerun(clone, f"{claim} --yes") == ["succeeded"]


def test_it_names_the_cache_that_keeps_a_claim_stale(repo):
    cached = "import os\nif not os.path.exists('kept.json'):\n    save('kept', 1)\nsave('out', {'v': load('kept')})"
    repo.write("main.py", FILES + cached)
    repo.run("python main.py")
    repo.claim()
    repo.edit("main.py", "'kept', 1", "'kept', 2")
    assert "Move kept.json away" in repo.cockpit("rerun", expect=1).stdout


@pytest.mark.parametrize(("more", "status"), [("", "contradicted"), ("--tolerance 1", "valid")])
def test_naming_a_fresh_run_tests_whether_it_reproduces(repo, more, status):
    repo.write("main.py", FILES + "import random\nsave('out', {'v': random.random()})")
    run = repo.run("python main.py")["id"]
    repo.claim(more=more)
    said = repo.cockpit(f"rerun {run}", expect=int(not more)).stdout
    assert repo.status() == status and ("does not reproduce" in said) == (not more)


def test_a_repeat_has_the_folder_variables_secrets_and_redirections_of_the_first(repo):
    source = (
        "import os, sys\nprint('{\"v\": %d}' % len(input() + os.environ['ARM'] + os.getenv('MORE', '') + sys.argv[2]))"
    )
    repo.write("sub/main.py", source)
    repo.write("sub/in.txt", "abc\n")
    repo.call(["sh", "-c", "ARM=xy cockpit run -- python main.py --token hunter2-abc < in.txt > out.json"], cwd="sub")
    repo.claim("sub/out.json#v")
    repo.write("sub/main.py", "edited = 1\n" + source)
    repo.commit()
    said = repo.clone().cockpit("rerun --yes", expect=1).stdout
    assert "Put the secret in place of [redacted]" in said and "1 blocked" in said
    assert rerun(repo, env={"ARM": "other", "MORE": "m"}) == ["succeeded"] and "hunter2" not in repo.log_text()


def test_a_command_from_another_log_needs_a_persons_yes(study):
    study.edit("grade.py", "73 / 80", "146 / 160")
    study.commit()
    clone, other = study.clone(), study.clone(name="other")
    refused = clone.cockpit("rerun", expect=1)
    assert "python eval.py" in refused.stdout and "--yes" in refused.stderr
    for _ in range(2):
        assert clone.refusal("rerun --yes", env=CLAUDE)["code"] == "foreign-command"
    (asked,) = [decision for decision in decisions(clone) if decision["cause"] == "foreign"]
    clone.cockpit(f"answer {asked['id']} 1")
    clone.commit()
    other.git(f"pull -q {clone.root} main")
    assert other.refusal("rerun", env=CLAUDE)["code"] == "foreign-command" and len(other.json("runs")["runs"]) == 1
    assert rerun(clone, env=CLAUDE) == ["succeeded"] and not decisions(clone, "answered")
    terminal, its_end = os.openpty()
    os.write(terminal, b"y\n")
    assert other.start("cockpit rerun", stdin=its_end, stderr=its_end).wait(60) == 0


def test_runs_that_write_one_file_never_overlap_and_are_no_loop(repo):
    repo.write("out.json", "{}")
    repo.write(
        "main.py",
        FILES + "import sys, time\nrows = load('out')\ntime.sleep(0)\nrows[sys.argv[1]] = 1\nsave('out', rows)",
    )
    repo.call(["bash", "-c", "for n in a b c d; do cockpit run -- python main.py $n; done"])
    for name in "abcd":
        repo.claim(f"out.json#{name}")
    repo.edit("main.py", "sleep(0)", "sleep(0.2)")
    assert rerun(repo, "--jobs 4") == ["succeeded"] * 4 and not decisions(repo, "open")
    runs = repo.json("runs --limit 4")["runs"]
    assert all(runs[n]["started"] >= runs[n + 1]["finished"] for n in range(3))


def test_ctrl_c_stops_the_jobs_and_keeps_the_finished_runs(pipeline):
    pipeline.edit("prepare.py", "13)", "12 + 1)")
    pipeline.edit("train.py", "save('model'", "import time; open('began', 'w'); time.sleep(60); save('model'")
    process = pipeline.start("cockpit rerun")
    wait_for((pipeline.root / "began").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == -signal.SIGINT
    assert [run["status"] for run in pipeline.json("runs --limit 2")["runs"]] == ["interrupted", "succeeded"]


def test_an_agent_reruns_over_mcp(study):
    study.edit("grade.py", "73 / 80", "146 / 160")

    async def call():
        async with connect(study) as agent:
            return await agent("cockpit_rerun")

    said = anyio.run(call)
    assert "Plan: 1 command" in said and "claims: 1 valid" in said
