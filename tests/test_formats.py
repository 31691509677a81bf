"""What a release stored opens in every later one. The folders under `formats/` are never edited."""

import shutil
from pathlib import Path

import pytest
from board_rig import Server

EXAMPLE = Path(__file__).parents[1] / "examples/two-agents"
STATUSES = ["valid", "recheck", "accepted", "contradicted", "retired"]


@pytest.mark.parametrize("stored", sorted((Path(__file__).parent / "formats").iterdir()), ids=lambda path: path.name)
def test_a_stored_log_gives_the_verdicts_that_it_gave(repo, stored):
    shutil.copytree(stored, repo.root, dirs_exist_ok=True)
    lines = repo.read("events.jsonl")
    repo.write(".cockpit/events/stored.jsonl", lines.encode())
    assert len(repo.events()) == lines.count("\n")
    assert repo.statuses() == STATUSES

    # With other bytes, the stored fingerprints have to match today's.
    repo.edit("main.py", "import json", "import json  # for the result")
    repo.edit("scale.py", '"doubles"', '"twice"\n\n\ndef helper():\n    pass')
    assert repo.statuses() == STATUSES
    repo.edit("scale.py", "+ offset", "- offset")
    assert repo.statuses() == ["recheck"] * 4 + ["retired"]


def test_the_two_agent_example_opens_whole_and_replays(repo):
    shutil.copytree(EXAMPLE, repo.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("local"))
    repo.commit()
    events = repo.events()
    assert len(events) == repo.log_text().count("\n")
    assert len({event["type"] for event in events}) == 29
    repo.edit("judge.py", "def accuracy", "# With other bytes, the stored fingerprints have to match.\ndef accuracy")
    assert repo.statuses() == ["valid"] * 3 + ["accepted", "valid", "valid", "retired"]
    with Server(repo) as server:
        moments = [server.request(f"/api/replay?step={step}").json for step in range(1, len(events) + 1)]
    assert max(sum(card["status"] == "recheck" for card in moment["cards"]) for moment in moments) == 3
