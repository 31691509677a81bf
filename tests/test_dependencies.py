"""What a run depends on, beyond a single edit: packages, missing inputs, many files, time, and the user's say."""

import os
import shutil
import subprocess
import sys

import pytest
from cases import writes
from rig import wait_for

READS_RATE = writes("open('rates/eu.txt').read()")


def claimed(repo, script, command="-- python main.py", **options):
    repo.write("main.py", script)
    repo.cockpit(f"run {command}", **options)
    repo.claim()
    repo.commit()


@pytest.fixture
def site(repo):
    """An environment that holds `scorer` 1.0 and `plotter` 1.0."""
    folder = repo.folder / "env/site-packages"
    for name in ("scorer", "plotter"):
        repo.write(folder / f"{name}/__init__.py", "K = 1\n")
        repo.write(folder / f"{name}-1.0.dist-info/RECORD", f"{name}/__init__.py,,\n")
    repo.env["PYTHONPATH"] = str(folder)
    return folder


def test_only_the_version_of_an_imported_package_counts(repo, site):
    claimed(repo, writes("scorer.K", "import scorer"))
    (site / "plotter-1.0.dist-info").rename(site / "plotter-2.0.dist-info")
    assert repo.status() == "valid"

    (site / "scorer-1.0.dist-info").rename(site / "scorer-1.1.dist-info")
    assert "scorer went from 1.0 to 1.1" in repo.reasons()

    shutil.rmtree(site)
    assert repo.status() == "valid"


def test_installing_an_optional_import_needs_a_recheck(repo, site):
    claimed(repo, writes("K", "try:\n    from faster import K\nexcept ImportError:\n    K = 0"))
    repo.write(site / "faster/__init__.py", "K = 1\n")
    assert repo.status() == "recheck"


def test_an_editable_install_counts_as_source(repo):
    repo.write("../tools/scorer.py", "def score():\n    return 1\n")
    claimed(repo, writes("scorer.score()", "import scorer"), env={"PYTHONPATH": str(repo.folder / "tools")})
    repo.edit("../tools/scorer.py", "def", "# Scores.\ndef")
    assert repo.status() == "valid"

    repo.edit("../tools/scorer.py", "1", "2")
    assert repo.status() == "recheck"


@pytest.mark.parametrize(
    ("ignored", "pattern", "files"),
    [("rates/", "rates/*.txt", 2), ("*.txt", "rates/*.txt", 2), ("*.txt", "**/*.txt", 2), ("*.txt", "rates/*", 400)],
)
def test_a_clone_without_the_ignored_data_cannot_tell(repo, ignored, pattern, files):
    repo.write(".gitignore", ignored)
    repo.write("rates/README.md", "")
    for number in range(files):
        repo.write(f"rates/{number}.txt", "1")
    claimed(repo, writes(f"[open(path).read() for path in glob.glob('{pattern}', recursive=True)]", "import glob"))
    assert repo.clone().status() == "unknown"


def test_a_missing_outside_input_is_unknown_and_a_tracked_one_is_stale(repo):
    repo.write("../sets/a.txt", "1")
    repo.write("b.txt", "1")
    claimed(repo, writes("open('../sets/a.txt').read() + open('b.txt').read()"))
    repo.write("../sets/a.txt", None)
    assert repo.status() == "unknown"

    repo.write("b.txt", None)
    assert repo.status() == "recheck"


def test_thousands_of_inputs_fold_and_each_still_counts(repo):
    for number in range(2000):
        repo.write(f"images/{number % 4}/{number}.png", "1")
    claimed(repo, writes("sum(int(p.read_text()) for p in Path('images').rglob('*.png'))", "from pathlib import Path"))
    assert len(repo.log_text()) < 20_000

    repo.write("images/README.md", "Pictures")
    assert repo.status() == "valid"

    repo.write("images/3/7.png", "2")
    assert "3/7.png changed" in repo.reasons()


def test_touching_an_input_changes_nothing(repo):
    repo.write("rates/eu.txt", "20")
    claimed(repo, READS_RATE)
    repo.call("touch rates/eu.txt main.py")
    assert repo.status() == "valid"


@pytest.mark.parametrize("strace", [True, False])
def test_an_input_edited_while_the_run_is_going_makes_it_stale_from_the_start(repo, strace):
    repo.use_strace(strace)
    repo.write("rates/eu.txt", "20")
    repo.write("main.py", READS_RATE + "import sys\nsys.stdin.read()\n")
    running = repo.start("cockpit run -- python main.py", stdin=subprocess.PIPE)
    wait_for((repo.root / "out.json").exists)
    repo.write("rates/eu.txt", "21")
    running.communicate(timeout=60)
    assert "changed while the run was going" in repo.refusal("claim 'It holds' --cite out.json#v")["message"]


def test_a_declared_input_counts_though_nothing_opened_it(repo):
    repo.write("rates/eu.txt", "20")
    repo.write("server.conf", "1")
    claimed(repo, writes("1"), "--input rates --input server.conf -- python main.py")
    repo.write("rates/us.txt", "7")
    repo.write("server.conf", "2")
    assert "us.txt appeared" in repo.reasons()
    assert "server.conf: changed" in repo.reasons()


def test_ignored_paths_are_no_dependency(repo):
    repo.write(".cockpit/config.toml", 'ignore = ["rates/eu.txt", "*.log"]\n')
    repo.write("rates/eu.txt", "20")
    claimed(repo, READS_RATE + "import os\nos.listdir('rates')\n")
    repo.write("rates/eu.txt", "21")
    repo.write("rates/fetch.log", "")
    assert repo.status() == "valid"

    repo.write("rates/us.txt", "7")
    assert repo.status() == "recheck"


@pytest.mark.parametrize("version", ["3.9", "3.12", "3.15"])
def test_the_probe_sees_the_same_on_old_and_new_pythons(repo, version):
    repo.use_version(version)
    repo.use_strace(False)
    repo.write("rates/eu.txt", "20")
    repo.write("notes/a.md", "")
    (repo.root / "current").symlink_to("rates/eu.txt")
    looks = "Path('current').resolve().read_text(), Path('local.ini').exists()"
    looks += ", len(list(Path('rates').rglob('*.txt'))), len(glob.glob('notes/*.md'))"
    claimed(repo, writes(f"[{looks}]", "import glob\nfrom pathlib import Path"))
    repo.write("rates/old/README.md", "")
    repo.write("notes/b.txt", "")
    assert repo.status() == "valid"

    for name in ("rates/eu.txt", "local.ini", "rates/old/uk.txt", "notes/b.md"):
        repo.write(name, "5")
    repo.call("ln -sfn notes/a.md current")
    reasons = repo.reasons()
    assert all(name in reasons for name in ("eu.txt", "local.ini", "uk.txt", "b.md", "current: points elsewhere"))


def test_an_interpreter_behind_a_link_is_no_dependency(repo):
    (repo.folder / "linked").symlink_to(sys.base_prefix)
    repo.write("eval.py", writes("1", "import bz2, lzma, ssl, zlib\nssl.create_default_context()"))
    repo.run(f"{repo.folder}/linked/bin/python3 eval.py")
    assert os.path.realpath(sys.base_prefix) not in repo.log_text()


@pytest.mark.parametrize(
    ("state", "folder", "more", "status"),
    [
        ("{}", "session-logs", "", "valid"),
        ("{}", "session-logs", "open('session-logs/a.md')", "recheck"),
        ('{"logs_dir": "./notes/", "sessions_dir": "plans"}', "notes", "os.listdir('.')", "valid"),
        ('{"logs_dir": "notes"}', "session-logs", "", "recheck"),
    ],
)
def test_a_new_session_log_matters_only_to_a_run_that_reads_them(repo, state, folder, more, status):
    repo.write("cockpit/state.json", state)
    repo.write(f"{folder}/a.md", "")
    repo.write("main.py", f"import os\nos.listdir('{folder}')\n{more}\nopen('out.json', 'w').write('[1]')")
    repo.run("python main.py")
    repo.claim("out.json#0")
    repo.write(f"{folder}/b.md", "")
    repo.write("plans/first.md", "")
    assert repo.status() == status
    repo.write(f"{folder}/data.csv", "")
    assert repo.status() == "recheck"
