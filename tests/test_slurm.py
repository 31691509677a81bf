"""Runs and reruns on a real Slurm."""

import json
import os
import shutil

import pytest
from rig import wait_for
from slurm_rig import cluster

pytestmark = pytest.mark.xdist_group("slurm")


@pytest.fixture(scope="module")
def slurm():
    with cluster() as variables:
        yield variables


@pytest.fixture
def repo(repo, slurm):
    repo.env |= slurm
    return repo


def statuses(repo):
    return [run["status"] for run in repo.json("runs")["runs"]]


def test_a_chain_runs_in_order_and_a_cancelled_job_leaves_nothing_running(repo):
    repo.write("a.py", "print('hello')\nopen('a.txt', 'w').write('ab')")
    repo.write("b.py", "open('out.json', 'w').write('{\"v\": %d}' % len(open('a.txt').read()))")
    assert repo.cockpit("run --on slurm --sbatch --time=5 -- python a.py").stdout == "hello\n"
    repo.run("python b.py")
    repo.claim()
    repo.edit("a.py", "'ab'", "'cd'")
    assert [step["status"] for step in repo.json("rerun --on slurm")["steps"]] == ["succeeded"] * 2
    repo.edit("a.py", "print('hello')", "import time; open('began', 'w'); time.sleep(60)")
    waiting = repo.start("cockpit rerun --on slurm --json")
    wait_for((repo.root / "began").exists, 60)
    repo.call("scancel --state=RUNNING -p p")
    steps = json.loads(waiting.communicate(timeout=60)[0])["steps"]
    assert [step["status"] for step in steps] == ["interrupted", "blocked"] and "running" not in statuses(repo)


def test_an_array_of_fifty_leaves_fifty_runs_and_each_is_repeated_with_its_task_id(repo):
    repo.write("main.py", "import os\nn = os.environ['SLURM_ARRAY_TASK_ID']\nopen(f'r{n}.json', 'w').write(n)")
    repo.call(["sbatch", "--array=0-49", "--output=/dev/null", "--wrap=cockpit run -- python main.py"])
    wait_for(lambda: not repo.call("sh -c 'sleep 0.5; squeue -h'").stdout, 300)
    first = repo.json("runs")["runs"]
    repo.cockpit("rerun --jobs 2 " + " ".join(run["id"] for run in first))
    wrote = [(run["task"], *(output["path"] for output in run["outputs"])) for run in repo.json("runs")["runs"]]
    assert sorted(wrote) == sorted([(n, f"r{n}.json") for n in range(50)] * 2)


def test_a_job_that_is_killed_on_another_node_is_lost_once_slurm_says_so(repo):
    script = "hostname node7; exec cockpit run -- sh -c 'echo $PPID $$ > pids; exec sleep 60'"
    repo.write("job.sh", script)
    repo.call(["sbatch", "--output=/dev/null", "--wrap=exec unshare -u sh job.sh"])
    pids = wait_for(lambda: (repo.root / "pids").exists() and repo.read("pids"), 60)
    assert statuses(repo) == ["running"]
    repo.call(["sh", "-c", f"kill -9 {pids}"])
    wait_for(lambda: statuses(repo) == ["lost"], 60)


def test_a_job_that_times_out_is_interrupted(repo):
    waiting = repo.start("cockpit run --on slurm --sbatch --time=1 -- sh -c 'echo $SLURM_JOB_ID > job; exec sleep 200'")
    job = wait_for(lambda: (repo.root / "job").exists() and repo.read("job").strip(), 60)
    repo.call(f"scontrol update job={job} EndTime=now+1")
    assert b"TIMEOUT" in waiting.communicate(timeout=150)[1] and statuses(repo) == ["interrupted"]


def test_a_refusal_or_a_missing_slurm_is_explained(repo):
    assert "SLURM_CLUSTERS" in repo.refusal("run --on slurm --sbatch '-M other' -- true", 2)["fix"]
    assert "partition" in repo.refusal("run --on slurm --sbatch '-p nowhere' -- true", 2)["message"]
    assert "--wra" in repo.refusal("run --on slurm --sbatch --wra=true -- true", 2)["fix"]
    assert "--dependency" in repo.refusal("rerun --on slurm --sbatch --depend=afterok:1", 2)["fix"]
    several = repo.refusal("run --on slurm -- true", 2, env={"SLURM_CLUSTERS": "t,u"})
    assert several["code"] == "slurm-several-clusters"
    os.symlink(shutil.which("git"), repo.bin / "git")
    assert repo.refusal("run --on slurm -- true", 2, env={"PATH": str(repo.bin)})["code"] == "slurm-missing"
