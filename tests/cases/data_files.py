"""What a Python program reads, looks for and lists."""

from cases import Case, writes

RATES = {"rates/eu.txt": "20", "rates/us.txt": "7"}
EU, US, NEW_RATE = [("rates/eu.txt", "20", "21")], [("rates/us.txt", "7", "8")], [("rates/uk.txt", None, "5")]
README = [("README.md", None, "# Notes\n")]


def program(value, setup="", files=RATES):
    imports = "import glob, os, shutil, sqlite3, sys, tempfile\nfrom pathlib import Path\n"
    return {"main.py": writes(value, imports + setup), **files}


ROWS = {
    "rows.sql": "create table t(x); insert into t values (4);",
    "load.py": "import sqlite3\nsqlite3.connect('a.db').executescript(open('rows.sql').read())\n",
}
LINK = {**RATES, "which": "eu.txt"}
RELINK = "sh -c 'ln -sfn $(cat which) rates/current'"
SCRATCH = "scratch = tempfile.TemporaryDirectory()\nwork = Path(scratch.name)\n"
TWO_GLOBS = program("[len(glob.glob('rates/*.txt')), len(glob.glob('notes/*.md'))]", files={**RATES, "notes/a.md": ""})
RGLOB = program("len(list(Path('.').rglob('*.txt')))")
READ_WRITE = program("open('rates/eu.txt', 'r+').read()")
NATIVE = "import ctypes\nc = ctypes.CDLL(None)\ndef peek(path):\n    b = ctypes.create_string_buffer(9)\n"
NATIVE += "    c.read(c.open(os.fsencode(path), 0), b, 8)\n    return b.value.decode()\n"
SUITE = {
    "conftest.py": "import json\ndef pytest_sessionfinish(session):\n"
    "    json.dump({'v': session.testscollected}, open('out.json', 'w'))\n",
    "tests/test_a.py": "def test_a():\n    pass\n",
    "tests/sample.txt": "1",
}
UNITTEST = writes("1", "import unittest\nclass A(unittest.TestCase):\n    def test(self):\n        pass")
PACKAGE = {"env/site-packages/k.py": "K = 1\n", "env/site-packages/k.egg-info/PKG-INFO": "Version: 1\n"}
PYTEST = {"run": ["python -m pytest -q"], "needs": ("pytest",)}

CASES = [
    Case("file-that-was-read", True, program("Path('rates/eu.txt').read_text()"), EU),
    Case("file-beside-it", False, program("(Path('rates') / 'eu.txt').read_text()"), US),
    Case("read-after-chdir", True, program("x", "os.chdir('rates'); x = open('eu.txt').read(); os.chdir('..')"), EU),
    Case(
        "read-beside-a-folder-descriptor",
        True,
        program("os.read(os.open('eu.txt', os.O_RDONLY, dir_fd=os.open('rates', 0)), 9).decode()"),
        EU,
    ),
    Case("opened-read-write", True, READ_WRITE, EU),
    Case(
        "copied-to-a-temporary-folder",
        True,
        program("(work / 'r/eu.txt').read_text()", SCRATCH + "shutil.copytree('rates', work / 'r')"),
        EU,
    ),
    Case(
        "linked-into-a-temporary-folder",
        True,
        program("(work / 'r/eu.txt').read_text()", SCRATCH + "(work / 'r').symlink_to(Path.cwd() / 'rates')"),
        EU,
    ),
    Case(
        "link-points-elsewhere",
        True,
        program("open('rates/current').read()", files=LINK),
        [("which", "eu", "us")],
        build=RELINK,
    ),
    Case(
        "resolved-link-points-elsewhere",
        True,
        program("Path('rates/current').resolve().read_text()", files=LINK),
        [("which", "eu", "us")],
        build=RELINK,
    ),
    Case(
        "sqlite-query",
        True,
        program("sqlite3.connect('a.db').execute('select x from t').fetchall()", files=ROWS),
        [("rows.sql", "4", "5")],
        build="sh -c 'rm -f a.db; python load.py'",
    ),
    Case(
        "weights-under-the-cache-folder",
        True,
        program("open('../home/.cache/models/w.bin').read()", files={"../home/.cache/models/w.bin": "1"}),
        [("../home/.cache/models/w.bin", "1", "2")],
    ),
    Case(
        "module-in-an-archive",
        True,
        program("k.K", "sys.path.insert(0, 'lib.zip')\nimport k", {"lib/k.py": "K = 1\n"}),
        [("lib/k.py", "1", "2")],
        build="sh -c 'touch -t 202001010000 lib/k.py; python -m zipfile -c lib.zip lib/k.py'",
    ),
    Case("size-only", True, program("os.path.getsize('rates/us.txt')"), [("rates/us.txt", "7", "70")]),
    Case("size-only-and-same-size", False, program("os.path.getsize('rates/us.txt')"), US),
    Case(
        "sizes-from-scandir",
        True,
        program("sum(e.stat().st_size for e in os.scandir('rates'))"),
        [("rates/us.txt", "7", "70")],
    ),
    Case(
        "failed-open",
        True,
        program("x", "try:\n    x = open('rates/uk.txt').read()\nexcept OSError:\n    x = 0"),
        NEW_RATE,
    ),
    Case(
        "optional-module-appears",
        True,
        program("K", "try:\n    from local import K\nexcept ImportError:\n    K = 0"),
        [("local.py", None, "K = 1\n")],
    ),
    Case(
        "glob-of-a-missing-folder", True, program("len(list(Path('more').glob('*.txt')))"), [("more/a.txt", None, "")]
    ),
    Case(
        "listing-of-a-folder-that-it-made",
        True,
        program("os.listdir('inbox')", "os.makedirs('inbox', exist_ok=True)"),
        [("inbox/a.txt", None, "")],
    ),
    Case(
        "looked-for-in-a-folder-that-it-made",
        True,
        program("os.path.exists('state/best.txt')", "os.makedirs('state', exist_ok=True)"),
        [("state/best.txt", None, "")],
    ),
    Case(
        "folder-that-it-empties-first",
        False,
        program("os.listdir('work')", "shutil.rmtree('work', ignore_errors=True)\nos.mkdir('work')"),
        [("work/a.txt", None, "")],
    ),
    Case(
        "new-file-among-its-outputs",
        False,
        program("1", "os.makedirs('plots', exist_ok=True)\nopen('plots/a.svg', 'w').close()"),
        [("plots/b.svg", None, "")],
    ),
    Case(
        "walk-finds-a-new-file",
        True,
        program("sum(len(f) for _, _, f in os.walk('rates'))"),
        [("rates/uk.txt", None, "")],
    ),
    Case("listed-and-never-opened", False, program("sorted(os.listdir('rates'))"), [("rates/us.txt", "7", "70")]),
    Case("rglob-and-a-dotted-folder", True, RGLOB, [("rates/v1.final/a.txt", None, "")]),
    Case("rglob-and-a-file-of-another-kind", False, RGLOB, [*README, ("LICENSE", None, "")]),
    Case("each-glob-has-its-own-folder", False, TWO_GLOBS, [("rates/about.md", None, "")]),
    Case("glob-through-folders", True, program("len(glob.glob('*/uk.txt'))"), NEW_RATE),
    Case(
        "log-that-it-appends-to",
        False,
        program(
            "1", "import logging\nlogging.basicConfig(filename='run.log')\nlogging.error('x')", {"run.log": "old\n"}
        ),
        [("run.log", "old", "older")],
    ),
    Case(
        "lock-file",
        False,
        program("1", "open('job.lock', 'a+').write('x')", {"job.lock": "1"}),
        [("job.lock", "1", "2")],
    ),
    Case(
        "native-read-of-a-joined-path",
        True,
        program("peek(os.path.join(D, 'eu' + '.txt'))", NATIVE + "D = 'rates'"),
        EU,
    ),
    Case("native-read-beside-a-literal-path", False, program("peek('rates/eu.txt')", NATIVE), US),
    Case(
        "native-read-of-a-path-in-settings",
        True,
        program("peek(json.load(open('c.json'))['path'])", NATIVE, {**RATES, "c.json": '{"path": "rates/eu.txt"}'}),
        EU,
    ),
    Case(
        "native-read-of-a-path-in-a-list",
        True,
        program("[peek(p) for p in open('list.txt').read().split()]", NATIVE, {**RATES, "list.txt": "rates/eu.txt\n"}),
        EU,
    ),
    Case(
        "native-read-under-home",
        True,
        program("peek(Path.home() / '.cache' / 'w.bin')", NATIVE, {"../home/.cache/w.bin": "1"}),
        [("../home/.cache/w.bin", "1", "2")],
    ),
    Case(
        "native-read-of-what-it-listed",
        True,
        program("[peek(p) for p in os.listdir() if p[-3:] == 'bin']", NATIVE, {"w.bin": "1"}),
        [("w.bin", "1", "2")],
    ),
    Case(
        "native-read-of-what-it-found",
        True,
        program("os.path.isfile(p) and peek(p)", NATIVE + "p = 'nib.w'[::-1]", {"w.bin": "1"}),
        [("w.bin", "1", "2")],
    ),
    Case(
        "package-version",
        True,
        program("k.K", "sys.path.append('env/site-packages')\nimport k", PACKAGE),
        [(name, "1", "2") for name in PACKAGE],
    ),
    Case("unittest-and-what-it-would-not-discover", False, {"test_a.py": UNITTEST}, README, run=["python -m unittest"]),
    Case(
        "pytest-and-a-new-test-file",
        True,
        SUITE,
        [("tests/more/test_b.py", None, "def test_b():\n    pass\n")],
        **PYTEST,
    ),
    Case(
        "pytest-and-a-new-conftest",
        True,
        SUITE,
        [("tests/conftest.py", None, "collect_ignore = ['test_a.py']\n")],
        **PYTEST,
    ),
    Case(
        "pytest-and-what-it-would-not-collect",
        False,
        SUITE,
        [*README, ("tests/sample.txt", "1", "22"), ("tests/helper.py", None, "")],
        **PYTEST,
    ),
]
