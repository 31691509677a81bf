import pytest
from rig import Repo


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path)


@pytest.fixture
def study(repo):
    """A committed project with one run, and one valid claim that accuracy is 91.25%."""
    repo.write("grade.py", "def score():\n    return 73 / 80\n\n\ndef unused():\n    return 0\n")
    repo.write("eval.py", "import json, grade\njson.dump({'acc': grade.score(), 'n': 80}, open('results.json', 'w'))\n")
    repo.run_id = repo.run("python eval.py")["id"]
    repo.claim_id = repo.claim("results.json#acc", "Accuracy is 91.25%")
    repo.commit()
    return repo
