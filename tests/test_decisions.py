"""Decisions: an agent's questions, and the two kinds that Cockpit raises."""

import json
import subprocess

import pytest
from agent_rig import CLAUDE, decisions
from rig import Repo, wait_for

ASK = "decide 'Which metric?' --option F1 --option Accuracy --recommend 2 --reason Balanced"
TRAIN = """
import json, sys
settings = json.load(open("settings.json"))
json.dump({"loss": len(str(sys.argv) + str(settings)) / 100}, open(sys.argv[-1], "w"))
"""


def test_an_agent_asks_and_waits_until_a_person_answers(study):
    waiting = study.start(f"cockpit {ASK} --wait 60 --json --agent codex")
    (asked,) = wait_for(lambda: decisions(study, "open"))
    assert asked["id"] in study.cockpit("status").stdout
    assert study.refusal(f"decisions {asked['id']} --done", env=CLAUDE)["code"] == "decision-open"
    assert "2. Accuracy" in study.refusal(f"answer {asked['id']} 0")["fix"]
    study.cockpit(f"answer {asked['id']} 1 --comment 'Classes are skewed'")
    assert json.loads(waiting.communicate(timeout=20)[0])["answer"] == {
        "option": 1,
        "text": "F1",
        "comment": "Classes are skewed",
    }
    assert study.json(f"decisions {asked['id']} --done", env=CLAUDE)["status"] == "done"
    assert study.refusal(f"answer {asked['id']} 2")["code"] == "decision-done"


@pytest.mark.parametrize("options", ["--option A", "--option A --option a", "--option " + " --option ".join("ABCDEF")])
def test_a_decision_has_two_to_five_options(study, options):
    assert study.refusal(f"decide Which? {options}")["code"] == "options-invalid"


def test_an_agent_cannot_clear_its_own_name(study):
    study.cockpit("plan --stage '{title: Paper, sign_off: true}'")
    premise = study.json("premise Clean")["id"]
    study.edit("grade.py", "73", "74")
    reserved = [f"answer {decisions(study)[0]['id']} 2", f"accept {study.claim_id} --why Fine", "stage Paper done"]
    for command in [*reserved, f"premise {premise} --status verified", "premise New --status verified"]:
        assert study.refusal(command, env=CLAUDE)["code"] == "person-only"
        assert "Only a person" in study.cockpit(f"run -- cockpit {command}", expect=1).stderr
        assert study.refusal(f"{command} --agent PERSON", expect=2, env=CLAUDE)["code"] == "name-reserved"
    assert sum(event["type"] == "write_refused" for event in study.events()) == 10
    assert (study.status(), decisions(study)[0]["status"]) == ("recheck", "open")


def test_a_breaking_change_raises_one_decision_that_clones_agree_on_and_reading_writes_nothing(study):
    study.claim("results.json#n", "80 questions")
    study.edit("grade.py", "73", "74")
    study.commit()
    (raised,) = decisions(study)
    assert (raised["status"], raised["path"], len(raised["grounds"])) == ("open", "grade.py", 2)
    assert not study.git("status --porcelain") and decisions(study.clone())[0]["id"] == raised["id"]
    study.cockpit("task 'Log it'")
    study.edit("grade.py", "74", "75")
    assert [decision["id"] for decision in decisions(study)] == [raised["id"]]


def test_restore_is_carried_out_by_the_command_in_the_answer(study):
    study.edit("grade.py", "73", "74")
    name = decisions(study)[0]["id"]
    command = study.json(f"answer {name} 1")["next"]
    assert study.refusal(f"decisions {name} --done", env=CLAUDE)["fix"] == command == "cockpit restore grade.py"
    study.call(command, env=CLAUDE)
    assert (study.status(), decisions(study)[0]["status"]) == ("valid", "done")


def test_accepting_is_not_done_until_the_claims_are_settled(study):
    study.edit("grade.py", "73", "74")
    study.call(study.json(f"answer {decisions(study)[0]['id']} 2")["next"], expect=1)
    (decision,) = decisions(study)
    assert decision["status"] == "answered" and "--amend" in decision["next"]
    study.cockpit(f"claim 'Accuracy is 92.5%' --amend {study.claim_id}")
    assert [decision["status"] for decision in decisions(study)] == ["done"]


def test_loosening_the_grader_and_running_again_at_once_still_raises_it(study):
    study.edit("grade.py", "73", "79")
    study.run("python eval.py")
    assert (study.status(), decisions(study, "open")[0]["path"]) == ("contradicted", "grade.py")


@pytest.mark.parametrize("again", ["74", "79"])
def test_a_later_incident_never_inherits_an_answer(study, again):
    study.edit("grade.py", "73", "74")
    first = decisions(study)[0]["id"]
    study.cockpit(f"answer {first} 2")
    study.git("checkout grade.py")
    assert decisions(study)[0]["status"] == "done"
    study.edit("grade.py", "73", again)
    assert [(decision["status"], decision["id"] == first) for decision in decisions(study)] == [
        ("open", False),
        ("done", True),
    ]


def test_a_rerun_upstream_raises_no_second_decision(repo):
    repo.write("make.py", "open('data.txt', 'w').write('ab')")
    repo.write("count.py", "open('out.json', 'w').write('{\"v\": %d}' % len(open('data.txt').read()))")
    repo.run("python make.py")
    repo.run("python count.py")
    repo.claim()
    repo.edit("make.py", "'ab')", "'cd'); print(flush=True); open(0).read()")
    with repo.start("cockpit run -- python make.py", stdin=subprocess.PIPE) as running:
        running.stdout.readline()
        repo.cockpit("task 'A write while the run is going'")
        running.communicate()
    assert [(decision["path"], decision["status"]) for decision in decisions(repo)] == [("make.py", "open")]
    repo.run("python count.py")
    assert [decision["status"] for decision in decisions(repo)] == ["done"]


def test_an_answer_goes_to_the_log_of_the_worktree_that_asked(study):
    study.git("worktree add -q ../tree")
    tree = Repo(study.folder, "tree", init=False)
    asked = tree.json(ASK, env=CLAUDE)["id"]
    assert [(decision["id"], decision["worktree"]) for decision in decisions(study)] == [(asked, str(tree.root))]
    study.cockpit(f"answer {asked} 2")
    assert decisions(tree)[0]["status"] == "answered" and not study.git("status --porcelain")


@pytest.fixture
def tuning(repo):
    repo.write("train.py", TRAIN)
    repo.write("settings.json", '{"lr": 1, "seed": 1}')
    return repo


def test_turning_a_knob_four_times_is_a_loop_and_is_raised_once(tuning):
    for rate in ("0.1", "0.01", "0.001"):
        tuning.run(f"python train.py --lr {rate} out.json")
    assert not decisions(tuning)
    tuning.edit("settings.json", '"lr": 1', '"lr": 22')
    said = tuning.cockpit("run -- python train.py --lr 0.001 out.json").stderr
    (loop,) = decisions(tuning)
    assert f"{loop['id']} asks the person" in said
    assert (loop["options"], loop["task"], len(set(loop["values"]["loss"]))) == (["Change direction", "Go on"], None, 4)
    tuning.cockpit("check --strict")
    tuning.cockpit(f"answer {loop['id']} 2")
    tuning.run("python train.py --lr 5 out.json")
    assert not decisions(tuning, "open")


@pytest.mark.parametrize("kind", ["seeds", "seeds in settings", "repeats", "edits", "sweep", "parallel"])
def test_these_are_no_loop(tuning, kind):
    if kind in ("sweep", "parallel"):
        tuning.edit("train.py", "import json, sys", "import json, sys, time; time.sleep(0.3)")
        end = "&" if kind == "parallel" else ";"
        tuning.call(
            ["bash", "-c", f"for n in 1 2 3 4; do cockpit run -- python train.py --lr $n $n.json {end} done; wait"]
        )
    for n in range(4) if kind not in ("sweep", "parallel") else ():
        tuning.write("settings.json", json.dumps({"seed": n if kind == "seeds in settings" else 0}))
        tuning.write("train.py", TRAIN + (f"version = {n}" if kind == "edits" else ""))
        arguments = {"seeds": f"--seed_value {n} --tag seed{n} {n}.json", "edits": f"--lr {n} out.json"}.get(
            kind, "out.json"
        )
        tuning.run(f"python train.py {arguments}")
    assert len(tuning.json("runs")["runs"]) == 4 and not decisions(tuning)


def test_two_worktrees_that_break_one_file_differently_each_have_their_decision(study):
    study.git("worktree add -q ../tree")
    study.edit("grade.py", "73", "74")
    Repo(study.folder, "tree", init=False).edit("grade.py", "73", "75")
    assert len({decision["id"] for decision in decisions(study, "open")}) == 2


def test_trying_models_in_an_agents_own_shell_is_a_loop(tuning):
    lines = [f"cockpit run -- python train.py --model {name} {name}.json </dev/null" for name in ("a", "b", "c", "d")]
    tuning.call("bash", input="\n".join(lines))
    assert [decision["cause"] for decision in decisions(tuning)] == ["loop"]
