"""The plan, tasks, hypotheses, premises and the canvas."""

import json
import shlex

import pytest
from agent_rig import CLAUDE

PLAN = "plan Study --stage '{title: Baseline, needs: [run, claim]}' --stage '{title: Paper, sign_off: true}'"
DIAGRAM = {
    "meta": {"version": 1, "title": "Flow", "description": "", "type": "flow"},
    "nodes": [{"id": "a", "label": "Grade", "role": "focal", "x": 3}, {"id": "b", "label": "Save", "role": "store"}],
    "edges": [{"id": "e", "from": "a", "to": "b", "label": "then", "kind": "flow"}],
    "groups": [{"id": "g", "label": "All", "nodeIds": ["a", "b"]}],
}


def stages(repo):
    return [(stage["title"], stage["status"]) for stage in repo.json("plan")["stages"]]


def test_a_stage_closes_only_on_what_happened_while_it_was_open(study):
    study.cockpit(PLAN, env=CLAUDE)
    assert "no run and no claim" in study.refusal("stage baseline done", env=CLAUDE)["message"]
    study.run("python -c 1/0", expect=1)
    study.claim("results.json#n", "80 questions")
    assert study.refusal("stage 1", env=CLAUDE)["fix"].startswith("cockpit run")
    study.run("python eval.py")
    study.cockpit("stage Baseline done", env=CLAUDE)
    assert stages(study) == [("Baseline", "done"), ("Paper", "active")]


def test_replanning_keeps_progress_and_no_agent_can_shed_a_sign_off(study):
    study.cockpit("plan Study --stage Data --stage '{title: Paper, sign_off: true}'")
    study.cockpit("stage Data done", env=CLAUDE)
    assert study.refusal("plan --stage Data --stage Article", env=CLAUDE)["code"] == "person-only"
    study.cockpit("plan --stage data --stage Paper --stage Talk", env=CLAUDE)
    assert study.refusal("stage Paper done", env=CLAUDE)["code"] == "person-only"
    study.cockpit("stage Paper done")
    study.cockpit("plan --stage Data --stage Extra --stage Paper --stage Talk", env=CLAUDE)
    assert stages(study) == [("Data", "done"), ("Extra", "todo"), ("Paper", "done"), ("Talk", "active")]
    assert study.json("plan")["stages"][2]["signed_off"] and study.json("plan")["title"] == "Study"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("plan Study", 1, "needs a stage"),
        ("plan --stage A --stage a", 1, "one title"),
        ("plan --stage '{title: A, needs: [luck]}'", 2, "luck"),
        ("plan --stage '{title: A'", 2, "cannot be read"),
        ("stage nowhere", 1, "No stage"),
        ("task --status done", 1, "which task"),
        ("task Tidy --progress 101", 1, "101"),
        ("task --id T-zzzz --status done", 1, "No task"),
        ("task ' '", 1, "empty"),
        ("premise Clean --ground missing.csv", 1, "missing.csv"),
        ("claim Holds --cite results.json#n --hypothesis H-zzzz", 1, "No hypothesis"),
        ("canvas note Fake --kind claim", 2, "invalid choice"),
        ("canvas note Page --url javascript:alert(1)", 1, "web address"),
        ("canvas link grade.py nowhere.py", 1, "nowhere.py"),
        ("canvas move grade.py nan 0", 1, "nowhere"),
    ],
)
def test_bad_input_is_refused_with_its_cause(study, arguments, status, cause):
    assert cause in study.refusal(arguments, expect=status)["message"]
    assert [card["kind"] for card in study.json("canvas")["cards"]] == ["claim"]


def test_a_task_is_verified_only_while_its_runs_are_fresh(study):
    task = study.json("task 'Score it' --next Publish")["id"]
    assert not study.json(f"task {task} --status done")["verified"]
    assert study.json(f"task --id {task[:6].lower()} --run {study.run_id}")["verified"]
    study.edit("grade.py", "73", "74")
    (shown,) = study.json("task")["tasks"]
    assert (shown["verified"], shown["next"], shown["status"]) == (False, "Publish", "done")
    assert "score()" in shown["runs"][0]["reasons"][0]
    for run in (study.run_id, study.run("false", expect=1)["id"], study.run("true")["id"]):
        assert study.refusal(f"task {task} --run {run}")["code"] == "run-not-proof"


def test_a_task_is_not_done_while_a_decision_blocks_it(study):
    task = study.json("task 'Pick a metric'")["id"]
    decision = study.json(f"decide Which? --option F1 --option Accuracy --task {task}", env=CLAUDE)["id"]
    assert study.json(f"task {task}")["status"] == "blocked"
    assert decision in study.refusal(f"task {task} --status done", env=CLAUDE)["message"]
    study.cockpit(f"answer {decision} 1")
    assert study.json(f"task {task} --status done", env=CLAUDE)["status"] == "done"


def test_a_verdict_needs_a_valid_claim_in_its_direction(study):
    idea = study.json("hypothesis 'It beats chance'")["id"]
    assert study.refusal(f"hypothesis {idea} --status verified")["code"] == "verdict-unbacked"
    study.claim("results.json#acc", "91.25% is right", f"--hypothesis {idea}")
    assert study.refusal(f"hypothesis {idea} --status refuted")["code"] == "verdict-unbacked"
    assert study.json(f"hypothesis {idea} --status verified")["status"] == "verified"
    study.edit("grade.py", "73", "74")
    assert study.json(f"hypothesis {idea}")["status"] == "pending"
    study.edit("grade.py", "74", "73")
    assert study.json(f"hypothesis {idea}")["status"] == "verified"
    assert study.json(f"hypothesis 'It beats people' --id {idea}")["status"] == "open"


def test_a_premise_is_high_risk_once_a_ground_changes_and_rejecting_it_flags_what_rests_on_it(study):
    study.write("labels.txt", "a")
    said = f"premise 'Labels are clean' --risk low --ground labels.txt --supports {study.claim_id}"
    premise = study.json(said, env=CLAUDE)["id"]
    study.write("labels.txt", "b")
    assert study.json(f"premise {premise} --ground labels.txt --risk low", env=CLAUDE)["risk"] == "high"
    assert "premise-ground-changed" in study.cockpit("check").stdout
    assert study.json(f"premise {premise} --status verified")["risk"] == "low"
    assert study.refusal(f"premise 'Anything goes' --id {premise}", env=CLAUDE)["code"] == "person-only"
    study.cockpit(f"premise {premise} --status rejected --comment 'A tenth are wrong'")
    assert premise in study.claims()[0]["warnings"][0] and "premise-rejected" in study.cockpit("check").stdout
    study.cockpit(f"retire {study.claim_id} --why Labels")
    assert "premise-" not in study.cockpit("check").stdout


def test_updates_on_two_branches_merge(study):
    task = study.json("task Tidy")["id"]
    study.commit()
    for branch, update in (("-b side", "--progress 40"), ("main", "--next Lint")):
        study.git(f"checkout -q {branch}")
        study.cockpit(f"task {task} {update}")
        study.commit()
    study.git("merge -q side --no-edit")
    assert [study.json(f"task {task}")[key] for key in ("title", "progress", "next")] == ["Tidy", 40, "Lint"]


def test_notes_are_linked_found_moved_and_removed(study):
    note = study.json(
        "canvas note 'Prior work' 'Reports 88% on <b>typos</b>' --kind paper --url https://example.invalid/p"
    )
    study.cockpit(f"canvas link {note['id']} {study.claim_id} 'is below'")
    study.cockpit(f"canvas move {note['id']} 10 -20")
    assert [card["id"] for card in study.json("canvas search 'TYPOS 88'")["cards"]] == [note["id"]]
    assert study.json(f"canvas read {note['id']}")["position"] == {"x": 10, "y": -20}
    assert study.json(f"canvas read {study.claim_id}")["links"][0]["label"] == "is below"
    assert study.refusal(f"canvas note Forged --id {study.claim_id}")["code"] == "card-not-found"
    assert study.refusal(f"canvas remove {study.claim_id}")["code"] == "card-not-found"
    study.cockpit(f"canvas remove {note['id']}")
    assert study.json(f"canvas read {study.claim_id}")["links"] == []


def test_a_diagram_keeps_its_other_keys_and_a_refusal_lists_every_problem(study):
    study.write("d.json", "\ufeff" + json.dumps(DIAGRAM, indent="\t").replace("\n", "\r\n"))
    drawn = study.json("canvas diagram d.json --paths '{a: grade.py}'")
    assert (drawn["diagram"], drawn["paths"]) == (DIAGRAM, {"a": "grade.py"})
    broken = DIAGRAM | {"meta": {"version": 2, "type": "flow"}, "groups": [{"id": "g", "label": "G", "nodeIds": ["z"]}]}
    broken["edges"] = [{"id": "e", "from": "a", "to": ["b"], "kind": "call"}, {"id": "e"}]
    message = study.refusal(f"canvas diagram {shlex.quote(json.dumps(broken))} --paths '{{q: /etc/hosts}}'")["message"]
    for problem in (
        "meta.version",
        "meta.title",
        "edges[0].to",
        "edges[0].kind",
        "2 times",
        "'z'",
        "'q'",
        "/etc/hosts",
    ):
        assert problem in message


def test_secrets_and_escapes_in_the_record_stay_out(study):
    token = "ghp_" + "a1" * 18
    for arguments in ("task", "hypothesis", "premise", "canvas note", "decide --option a --option b"):
        shown = study.cockpit(f"{arguments} 'Use {token} \x1b[2J'").stdout
        assert token not in shown and "\x1b" not in shown
    assert token not in study.log_text()


def test_an_agent_cannot_move_a_sign_off_onto_other_work(study):
    stage = study.json("plan --stage '{title: Pilot, deliverable: A toy, sign_off: true}'")["stages"][0]["id"]
    study.cockpit("stage Pilot done")
    (kept,) = study.json(f"plan --stage '{{id: {stage}, title: Paper, deliverable: A PDF}}'", env=CLAUDE)["stages"]
    assert (kept["title"], kept["deliverable"], kept["signed_off"]) == ("Pilot", "A toy", True)
