"""Making claims, and each status that a claim can have."""

import json
from subprocess import PIPE

import pytest

WRITE = "import json, sys\njson.dump(json.load(open(sys.argv[1])), open(sys.argv[2], 'w'))\n"
NOISY = "import json, os\njson.dump({'v': float(os.read(0, 99)), 'n': 3}, open('out.json', 'w'))\n"


def record(repo, values, name="out.json"):
    repo.write("emit.py", WRITE)
    repo.write(f"for-{name}", json.dumps(values))
    return repo.run(f"python emit.py for-{name} {name}")["id"]


def noisy_run(repo, value):
    """A pipe is no dependency, so this is the same recipe giving another value with nothing changed."""
    repo.write("noisy.py", NOISY)
    return repo.run("python noisy.py", input=str(value))["id"]


def test_an_edit_turns_the_claim_red_and_undoing_it_turns_it_green(study):
    study.edit("grade.py", "73", "74")
    assert study.status() == "recheck"
    assert study.reasons() == f"grade.py: score() changed since {study.run_id}"
    study.edit("grade.py", "74", "73")
    assert study.status() == "valid"


def test_a_rerun_with_the_same_value_supports_the_claim(study):
    study.edit("grade.py", "73 / 80", "146 / 160")
    rerun = study.run("python eval.py")["id"]
    (claim,) = study.claims()
    assert (claim["status"], claim["citations"][0]["latest_run"]) == ("valid", rerun)


def test_a_rerun_with_another_value_contradicts_it_until_the_edit_is_undone(study):
    study.edit("grade.py", "73", "60")
    study.run("python eval.py")
    assert study.status() == "contradicted"
    assert "acc was 0.9125 and is now 0.75" in study.reasons()
    assert "reproduce" not in study.reasons()
    study.edit("grade.py", "60", "73")
    assert study.status() == "valid"


def test_a_failed_rerun_neither_supports_nor_contradicts(study):
    study.edit("eval.py", "'w'))", "'w'))\nraise SystemExit(3)")
    study.run("python eval.py", expect=3)
    assert study.status() == "recheck"


def test_another_recipe_does_not_speak_for_the_claim(study):
    study.edit("grade.py", "73", "60")
    study.run("python eval.py --again")
    assert study.status() == "recheck"


def test_a_variable_that_the_code_names_makes_another_recipe(repo):
    repo.write("main.py", "import json, os\njson.dump({'v': os.environ['SEED']}, open('out.json', 'w'))\n")
    first = repo.run("python main.py", env={"SEED": "1", "OTHER": "1"})
    assert repo.run("python main.py", env={"SEED": "1", "OTHER": "2"})["recipe"] == first["recipe"]
    assert repo.run("python main.py", env={"SEED": "2"})["recipe"] != first["recipe"]
    assert repo.run("python main.py", env={"SEED": "1", "SLURM_JOB_ID": "5"})["recipe"] == first["recipe"]
    assert repo.run("python main.py", env={"SEED": "1", "SLURM_ARRAY_TASK_ID": "5"})["recipe"] != first["recipe"]


@pytest.mark.parametrize(
    ("text", "options", "again", "status"),
    [
        ("It holds", "", 0.9125, "valid"),
        ("It holds", "", 0.9126, "contradicted"),
        ("About 91%", "", 0.9141, "valid"),
        ("About 91%", "", 0.9161, "contradicted"),
        ("Above the bar", "--expect 'v > 0.9'", 0.99, "valid"),
        ("Above the bar", "--expect 'v > 0.9'", 0.9, "contradicted"),
        ("It is 0.9125", "--tolerance 0.01", 0.9225, "valid"),
        ("It is 0.9125", "--tolerance 0.01", 0.9226, "contradicted"),
        ("It is 0.9125", "--tolerance 0.01", "nan", "contradicted"),
    ],
)
def test_a_rerun_is_held_to_what_the_claim_says(repo, text, options, again, status):
    noisy_run(repo, 0.9125)
    repo.claim(text=text, more=options)
    noisy_run(repo, again)
    assert repo.status() == status
    assert ("does not reproduce" in repo.reasons()) == (status == "contradicted")


@pytest.mark.parametrize(
    ("text", "first", "again", "said"),
    [
        ("A, at 90%, beats B", {"a": 0.9, "b": 0.8}, {"a": 0.9, "b": 0.99}, "b was 0.8 and is now 0.99"),
        ("A gets 91% and B gets 91%", {"a": 0.91, "b": 0.91}, {"a": 0.91, "b": 0.1}, "is now 0.1"),
        ("A gets 91%", {"a": 0.91, "b": 0.8}, {"error": "out of memory"}, "is now missing"),
    ],
)
def test_no_cited_value_can_move_or_vanish_unnoticed(repo, text, first, again, said):
    record(repo, first)
    repo.claim("out.json#a", text, "--cite out.json#b")
    record(repo, again)
    assert repo.status() == "contradicted"
    assert said in repo.reasons()


def test_a_contradicted_claim_still_rests_on_the_cited_run(study):
    study.edit("grade.py", "73", "60")
    study.run("python eval.py")
    assert "+    return 60 / 80" in study.cockpit(f"why {study.claim_id}").stdout
    study.edit("grade.py", "60", "61")
    (claim,) = study.claims()
    assert study.run_id in claim["reasons"][0] and "wrote 0.75" in claim["warnings"][0]
    study.run("python eval.py")
    study.cockpit("restore grade.py")
    assert study.status() == "valid"


def test_a_shared_table_can_be_cited_whole_or_by_row(repo):
    repo.write(
        "main.py",
        """
        import json, os, sys
        table = json.load(open("t.json")) if os.path.exists("t.json") else {}
        table[sys.argv[1]] = {"acc": float(open(sys.argv[1]).read()), "n": 10}
        json.dump(table, open("t.json", "w"))
        """,
    )
    for arm in "ab":
        repo.write(arm, "0.9")
        repo.run(f"python main.py {arm}")
    repo.claim("t.json")
    repo.claim("t.json#a")
    repo.write("a", "0.1")
    assert repo.statuses() == ["recheck", "recheck"]
    repo.run("python main.py a")
    repo.claim("t.json#a")
    assert repo.statuses() == ["recheck", "contradicted", "valid"]


def test_a_claim_on_an_appended_row_follows_its_recipe(repo):
    repo.write("main.py", "print(input(), file=open('t.jsonl', 'a'))")
    for _ in range(2):
        repo.run("python main.py", input='{"acc": 0.91}')
    repo.claim("t.jsonl#1.acc")
    repo.run("python main.py", input='{"acc": 0.2}')
    assert repo.status() == "contradicted"


def test_an_earlier_run_cannot_be_picked_once_a_later_one_disagrees(repo):
    lucky = noisy_run(repo, 0.99)
    noisy_run(repo, 0.5)
    assert repo.refusal(f"claim 'It is 0.99' --cite {lucky}:out.json#v")["code"] == "claim-contradicted"


def test_a_value_edited_by_hand_needs_a_recheck_and_other_edits_to_its_file_do_not(study):
    study.write("results.json", '{\n  "n": 81,\n  "acc": 0.9125\n}\n')
    assert study.status() == "valid"
    study.edit("results.json", "0.9125", "0.99")
    assert study.status() == "recheck"
    assert "edited by hand" in study.reasons()
    assert study.refusal("claim 'It is 0.99' --cite results.json#acc")["code"] == "number-not-in-run"
    study.cockpit("restore results.json")
    assert study.status() == "valid"


def test_a_file_that_a_run_is_still_writing_was_not_edited_by_hand(study):
    writer = study.start(
        """cockpit run -- python -c "out = open('results.json', 'w'); print(flush=True); input()" """, stdin=PIPE
    )
    writer.stdout.readline()
    assert (study.read("results.json"), study.status()) == ("", "valid")
    writer.communicate(b"\n")
    assert "recheck" not in study.log_text()


def test_a_cited_file_may_be_deleted_or_overwritten_by_another_run(study):
    study.write("results.json", None)
    assert study.status() == "valid"
    record(study, {"acc": 0.1}, "results.json")
    assert study.status() == "valid"


def test_a_citation_without_a_run_takes_the_latest_that_wrote_the_value(repo):
    repo.write("arm.py", "import json, sys\njson.dump({sys.argv[1]: 0.5}, open('out.json', 'w'))\n")
    first, _ = repo.run("python arm.py a")["id"], repo.run("python arm.py b")
    assert repo.json("claim 'It is 0.5' --cite out.json#a")["citations"][0]["run"] == first


def test_paths_count_from_the_current_folder(study):
    (study.root / "docs").mkdir()
    for path in ("../results.json", "results.json", str(study.root / "results.json")):
        assert study.json(f"claim 'It holds' --cite {path}#n", cwd="docs")["citations"][0]["path"] == "results.json"


def test_zero_false_null_text_and_whole_files_can_be_cited(repo):
    record(repo, {"zero": 0, "no": False, "none": None, "word": "cat", "a.b": {"c": [1, 2]}, "a": {"b": 9}})
    fields = ["#zero", "#no", "#none", "#word", "#a.b.c.-1", ""]
    cited = repo.json("claim 'It holds' " + " ".join(f"--cite out.json{field}" for field in fields))["citations"]
    assert [json.dumps(citation["value"]) for citation in cited[:5]] == ["0", "false", "null", '"cat"', "2"]
    assert repo.status() == "valid"


def test_a_comparison_warns_when_its_runs_used_different_versions_of_a_file(repo):
    repo.write("arms.py", "def a():\n    return 0.5\n\n\ndef b():\n    return 0.7\n")
    for arm in "ab":
        repo.write(f"{arm}.py", f"import json, arms\njson.dump({{'v': arms.{arm}()}}, open('{arm}.json', 'w'))\n")
    repo.run("python a.py")
    repo.edit("arms.py", "0.7", "0.8")
    repo.run("python b.py")
    made = repo.json("claim 'B gains 0.3' --cite a.json#v --cite b.json#v --expect 'b.json#v > a.json#v'")
    assert made["status"] == "valid"
    assert "different versions of arms.py" in made["warnings"][0]
    repo.commit()
    repo.cockpit("check --strict", expect=1)
    repo.run("python a.py")
    repo.cockpit("check --strict")


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("'It holds'", "citation-missing", "--cite"),
        ("'It holds' --cite out.json#acurracy", "field-not-in-run", "accuracy"),
        ("'It holds' --cite out.json#list.2", "field-not-in-run", "list.1"),
        ("'It holds' --cite ot.json#accuracy", "file-not-in-run", "out.json"),
        ("'It holds' --cite for-out.json#accuracy", "file-not-in-run", "cockpit run"),
        ("'It holds' --cite R-zzzzzzzz:out.json#accuracy", "run-not-found", "cockpit runs"),
        ("'It holds' --cite out.json#nan", "value-not-finite", "NaN"),
        ("'It is 92%' --cite out.json#accuracy", "number-not-in-run", "0.9125"),
        ("'It holds' --cite out.json#accuracy --expect 'accuracy > 0.95'", "expectation-false", "0.9125"),
        ("'It holds' --cite out.json#accuracy --expect 'loss > 1'", "expectation-invalid", "accuracy"),
        ("'It holds' --cite out.json#accuracy --expect good", "expectation-invalid", "comparison"),
        ("'It holds' --cite out.json#accuracy --tolerance nan", "tolerance-invalid", "0 or more"),
        ("'It holds' --cite out.json#accuracy --amend C-0", "claim-not-found", "cockpit claims"),
        ("' ' --cite out.json#accuracy", "text-empty", "empty"),
        pytest.param("x" * 20_001 + " --cite out.json#accuracy", "text-too-long", "20,000", id="long"),
    ],
)
def test_the_gate_refuses_with_the_cause_and_logs_the_refusal(repo, arguments, code, said):
    record(repo, {"accuracy": 0.9125, "nan": float("nan"), "list": [1, 2]})
    error = repo.refusal(f"claim {arguments}")
    assert error["code"] == code
    assert said in error["message"] + error["fix"]
    assert repo.claims() == []
    assert (repo.events()[-1]["type"], repo.events()[-1]["code"]) == ("write_refused", code)


def test_a_stale_run_is_refused_and_the_fix_line_settles_it(study):
    study.edit("grade.py", "73 / 80", "146 / 160")
    error = study.refusal("claim 'There are 80' --cite results.json#n")
    assert (error["code"], error["fix"]) == ("run-stale", f"cockpit rerun {study.run_id}")
    assert "score()" in error["message"]
    study.call(error["fix"])
    study.claim("results.json#n", "There are 80")


def test_the_fix_line_repeats_the_whole_recipe(repo):
    repo.write("../home/my data.txt", "1")
    repo.write(
        "sub dir/main.py", "import os, sys\nopen('out.json', 'w').write(os.environ['K'] + open(sys.argv[1]).read())"
    )
    repo.run(f"python main.py '{repo.home}/my data.txt'", cwd="sub dir", env={"K": "2"})
    repo.claim("sub dir/out.json")
    repo.edit("sub dir/main.py", "import os", "import re, os")
    repo.call(["sh", "-c", repo.json("check", expect=1)["findings"][0]["fix"].partition(", or")[0]])
    assert repo.status() == "valid"


def test_a_repeat_that_forgets_an_input_still_depends_on_it(study):
    study.write("hidden.txt", "1")
    study.cockpit("run --input hidden.txt -- python eval.py again")
    study.cockpit(f"claim 'Accuracy is 91.25%' --cite results.json#acc --amend {study.claim_id}")
    study.run("python eval.py again")
    study.write("hidden.txt", "2")
    assert study.status() == "recheck"


def test_a_failed_run_is_refused(repo):
    repo.write("main.py", "open('out.json', 'w').write('{\"v\": 1}')\nraise SystemExit(4)\n")
    repo.run("python main.py", expect=4)
    assert "exit status 4" in repo.refusal("claim 'It holds' --cite out.json#v")["message"]


def test_files_past_the_limits_are_refused(repo):
    repo.write(
        "main.py", "open('deep.json', 'w').write('[' * 101 + ']' * 101)\nopen('big.json', 'w').truncate(257 << 20)"
    )
    repo.run("python main.py")
    assert "100 deep" in repo.refusal("claim 'It holds' --cite deep.json#0")["message"]
    assert "256 MB" in repo.refusal("claim 'It holds' --cite big.json#v")["message"]


def test_source_that_no_longer_parses_says_so(study):
    study.edit("grade.py", "def unused():", "def unused(:")
    assert study.status() == "recheck"
    assert "grade.py: changed, and cannot be parsed" in study.reasons()


def test_a_contradiction_names_the_file_of_each_value(repo):
    repo.write("main.py", "for name in 'ab':\n    open(name + '.json', 'w').write('[1]')")
    repo.run("python main.py")
    repo.claim("a.json#0", more="--cite b.json#0")
    repo.edit("main.py", "[1]", "[2]")
    repo.run("python main.py")
    assert "a.json: 0 was 1 and is now 2, b.json#0 was 1" in repo.reasons()


def test_amending_keeps_the_id(study):
    study.edit("grade.py", "73", "60")
    study.run("python eval.py")
    study.refusal(f"claim 'Accuracy is 91.25%' --amend {study.claim_id}")
    study.cockpit(f"claim 'Accuracy is 75%' --amend {study.claim_id[:5].upper()}")
    (claim,) = study.claims()
    assert (claim["id"], claim["text"], claim["status"]) == (study.claim_id, "Accuracy is 75%", "valid")


def test_amending_keeps_what_was_expected_unless_told_otherwise(repo):
    record(repo, {"acc": 0.9, "loss": 2.5})
    amend = f"claim 'It holds' --amend {repo.claim('out.json#acc', more='--expect acc>0.5 --tolerance 0.1')}"
    kept = repo.json(f"{amend} --cite out.json#acc")
    assert (kept["expect"], kept["tolerance"]) == ("acc>0.5", 0.1)
    assert "--expect ''" in repo.refusal(f"{amend} --cite out.json#loss")["fix"]
    dropped = repo.json(f"{amend} --cite out.json#loss --expect ''")
    assert (dropped["expect"], dropped["tolerance"]) == (None, None)


def test_an_acceptance_lasts_until_the_next_change(study):
    study.refusal(f"accept {study.claim_id} --why 'nothing changed'")
    study.edit("grade.py", "73 / 80", "146 / 160")
    study.cockpit(f"accept {study.claim_id} --why 'the same fraction'")
    study.edit("grade.py", "return 0", "return 1  # still unused")
    assert study.status() == "accepted"
    study.commit()
    assert study.json("check")["summary"]["warn"] == 1
    assert study.clone().status() == "accepted"
    study.edit("grade.py", "146", "147")
    assert study.status() == "recheck"


def test_an_acceptance_lapses_when_newly_called_code_changes(study):
    study.edit("grade.py", "73 / 80", "73 / 80 + unused()")
    study.cockpit(f"accept {study.claim_id} --why 'it adds zero'")
    study.edit("grade.py", "return 0", "return 1")
    assert study.status() == "recheck"


@pytest.mark.parametrize(
    ("prefix", "env"),
    [
        ("cockpit --agent codex", {}),
        ("cockpit", {"COCKPIT_AGENT": "Codex"}),
        ("cockpit", {"CLAUDE_CODE_CHILD_SESSION": "1"}),
        ("cockpit run -- cockpit", {}),
    ],
)
def test_only_a_person_may_accept(study, prefix, env):
    study.edit("grade.py", "73", "74")
    assert "Only a person" in study.call(f"{prefix} accept {study.claim_id} --why fine", expect=1, env=env).stderr
    assert study.status() == "recheck"


def test_a_retired_claim_stays_in_the_history_and_fails_nothing(study):
    study.edit("grade.py", "73", "74")
    study.cockpit(f"retire {study.claim_id} --why superseded")
    assert [(claim["status"], claim["why"]) for claim in study.claims()] == [("retired", "superseded")]
    study.commit()
    study.cockpit("check --strict")
    assert study.refusal(f"retire {study.claim_id} --why twice")["code"] == "claim-retired"


def test_writes_log_each_verdict_that_changed_and_reads_log_nothing(study):
    study.edit("grade.py", "73 / 80", "146 / 160")
    before = study.log_text()
    study.cockpit("claims")
    study.cockpit("status")
    assert study.log_text() == before
    study.run("python eval.py")
    study.run("python eval.py")
    verdicts = [event for event in study.events() if event["type"] == "verdict_changed"]
    assert [event["status"] for event in verdicts] == ["valid", "recheck", "valid"]
    assert "score() changed" in verdicts[1]["reasons"][0]
