"""`--project` on the handoff commands."""

# ruff: noqa: F811

from agent_rig import CLAUDE, CODEX
from fleet_rig import fleet, handoff  # noqa: F401


def test_it_acts_in_a_checkout_that_uses_cockpit(fleet):
    repo = fleet.study("shop")
    fleet.cockpit("start --project shop Grade", env=CLAUDE)
    said = fleet.json("checkpoint --project shop --done Graded --next Publish --verify 'python grade.py'", env=CLAUDE)
    assert [item["status"] for item in said["verified"]] == ["valid"]
    assert repo.json("resume")["next"] == fleet.row("shop")["handoff"]["next"] == "Publish"
    assert not (fleet.root / "projects/shop/.cockpit").exists()


def test_any_other_project_hands_off_in_its_fleet_folder(fleet):
    repo = fleet.repository("shop")
    fleet.git("init -q")
    fleet.record("shop", f"path: {repo.root}")
    assert "cockpit start --project shop" in fleet.cockpit("resume --project shop").stdout
    assert "start --project shop" in fleet.refusal("checkpoint --project shop --done A --next B", env=CLAUDE)["fix"]
    fleet.cockpit("start --project shop Search", env=CLAUDE)
    assert fleet.refusal("start --project shop Mine", env=CODEX)["code"] == "not-owner"
    fleet.cockpit("finish --project shop --done 'It finds titles' --next 'Rank them'", env=CLAUDE)
    assert fleet.json("resume --project shop")["next"] == "Rank them"
    assert "It finds titles" in fleet.read("projects/shop/HANDOFF.md")
    assert fleet.answers("shop")["handoff-ready"] == "pass" and not fleet.row("shop")["handoff"]["active"]
    assert repo.git("status --porcelain --ignored") == ""


def test_another_tools_handoff_is_read_respected_and_kept(fleet):
    fleet.record("shop", "host: elsewhere")
    fleet.write("projects/shop/HANDOFF.yml", theirs := handoff(5, active=True) + "tasks: [SHOP-2]  # mine\n")
    fleet.write("projects/shop/HANDOFF.md", b"# Their log\r\nCaf\xe9\r\n")
    seen = fleet.json("resume --project shop")
    assert (seen["owner"], seen["next"], seen["verified"]) == ("Codex", "Index the ingredients", [])
    assert "Attempted 28 tests pass" in fleet.cockpit("resume --project shop").stdout
    assert fleet.refusal("start --project shop Mine", env=CLAUDE)["code"] == "not-owner"
    assert fleet.read("projects/shop/HANDOFF.yml") == theirs

    started = fleet.json("start --project shop Mine --takeover 'out of quota'", env=CLAUDE)

    assert (started["owner"], started["next"]) == ("claude", "Index the ingredients")
    assert "took over from Codex: out of quota" in started["summary"]
    assert fleet.row("shop")["handoff"]["next"] == "Index the ingredients"
    refused = fleet.refusal("checkpoint --project shop --done A --next B --verify true", env=CLAUDE)
    assert refused["code"] == "no-checkout"
    fleet.cockpit("checkpoint --project shop --done Indexed --next Rank", env=CLAUDE)
    assert fleet.json("resume --project shop")["trail"][0]["work"] == "Titles can be searched"
    history = (fleet.root / "projects/shop/HANDOFF.md").read_bytes()
    assert history.count(b"# Their log\r\nCaf\xe9\r\n") == history.count(b"tasks: [SHOP-2]  # mine") == 1
    assert history.index(b"Indexed") < history.index(b"Their log")


def test_a_silent_outsider_needs_no_takeover(fleet):
    fleet.record("shop")
    fleet.write("projects/shop/HANDOFF.yml", handoff(90, active=True))
    assert fleet.json("resume --project shop")["stale"]
    assert "took over from Codex" in fleet.json("start --project shop Mine", env=CLAUDE)["summary"]


def test_notes_alone_are_shown_within_the_size_and_a_broken_file_is_left_alone(fleet):
    fleet.record("shop")
    fleet.write("projects/shop/HANDOFF.md", "Next: fix the importer\n" + "An older line\n" * 2000)
    said = fleet.cockpit("resume --project shop").stdout
    assert "fix the importer" in said and "cockpit resume --project shop --full" in said and len(said) < 4000
    fleet.write("projects/shop/HANDOFF.yml", "agent: [open\n")
    assert "HANDOFF.yml, line 1" in fleet.refusal("start --project shop Mine")["message"]
    assert fleet.read("projects/shop/HANDOFF.yml") == "agent: [open\n"


def test_a_run_in_a_checkout_that_does_not_use_cockpit_verifies_until_its_code_changes(fleet):
    repo = fleet.project("shop")
    repo.write("price.py", "def total():\n    return 3\n")
    repo.write("limit.txt", "3")
    repo.write("check.py", "import price\nassert price.total() == int(open('limit.txt').read())\n")
    fleet.cockpit("start --project shop Prices")
    fleet.cockpit("checkpoint --project shop --done Totals --next Tax --verify 'python check.py'")
    for name in ("price.py", "limit.txt", "check.py"):
        assert [item["status"] for item in fleet.json("resume --project shop")["verified"]] == ["valid"]
        clean = repo.read(name)
        repo.write(name, clean.replace("3", "4").replace("==", "<"))
        assert [item["status"] for item in fleet.json("resume --project shop")["verified"]] == ["recheck"]
        repo.write(name, clean)
    assert not (repo.root / ".cockpit").exists()
