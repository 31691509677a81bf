"""What a release stored opens in every later one. The folders under `formats/` are never edited."""

import shutil
from pathlib import Path

import pytest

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
