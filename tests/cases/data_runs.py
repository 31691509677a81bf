"""Runs that build on each other's outputs, and files that several runs write."""

from cases import Case, writes
from cases.data_files import EU, RATES, US


def chain(name, changes, first, value, edit, runs=("python prep.py",), files=RATES):
    """`first` is prep.py, and `value` what main.py then makes of its outputs."""
    imports = "import csv, glob, json, os, sqlite3, sys\n"
    files = {"prep.py": imports + first, "main.py": writes(value, imports), **files}
    return Case(name, changes, files, edit, run=[*runs, "python main.py"])


BOTH = ("python prep.py eu", "python prep.py us")
RATE = "rate = open(f'rates/{sys.argv[1]}.txt').read()\n"
EU_RATE = "rate = open('rates/eu.txt').read()\n"
RUNNING_TOTAL = """
    import json, os, sys

    totals = json.load(open("out.json")) if os.path.exists("out.json") else {}
    totals[sys.argv[1]] = totals.get(sys.argv[1], 0) + int(open(sys.argv[2]).read())
    json.dump(totals, open("out.json", "w"))
"""
ATOMIC_TABLE = """
    import json, os, sys
    table = json.load(open('out.json')) if os.path.exists('out.json') else {}
    table[sys.argv[1]] = open(sys.argv[2]).read()
    with open('out.tmp', 'w') as draft:
        json.dump(table, draft)
    os.replace('out.tmp', 'out.json')
"""
ROWS = ["python main.py w rates/us.txt", "python main.py v rates/eu.txt"]
SHARDS = EU_RATE + "os.makedirs('parts')\nfor n in range(400):\n    open(f'parts/{n}.txt', 'w').write(rate)"
DATABASE = "db = sqlite3.connect('a.db')\ndb.execute('create table if not exists t(x)')\n"
DATABASE += RATE + "db.execute('insert into t values (?)', [rate])\ndb.commit()"
CACHED = "import os\nif not os.path.exists('cache'):\n    open('cache', 'w').write(open('rates/eu.txt').read())"
ANSWERS = "old = [json.loads(line)['answer'] for line in open('seen.jsonl')]\n"
ANSWERS += "print(json.dumps({'answer': 0}), file=open('seen.jsonl', 'a'))"
MODEL = "../home/hub/models--a--b"
DOWNLOAD = f"""
import os
if not os.path.exists('{MODEL}/blobs/whole'):
    os.makedirs('{MODEL}/blobs')
    open('{MODEL}/blobs/part', 'w').write('1')
    os.rename('{MODEL}/blobs/part', '{MODEL}/blobs/whole')
if not os.path.exists('{MODEL}/snapshots/w'):
    os.makedirs('{MODEL}/snapshots')
    os.symlink('../blobs/whole', '{MODEL}/snapshots/w')
"""
WEIGHTS = f"open('{MODEL}/snapshots/w').read()"

CASES = [
    Case(
        "weights-that-it-downloaded",
        True,
        {"main.py": writes(WEIGHTS, DOWNLOAD)},
        [(f"{MODEL}/blobs/whole", None, "2")],
    ),
    chain(
        "tool-cache-that-a-stale-run-filled",
        False,
        EU_RATE + "os.makedirs('node_modules/.cache')\nopen('node_modules/.cache/x', 'w').write('1')",
        "open('node_modules/.cache/x').read()",
        EU,
    ),
    chain("weights-that-a-stale-run-downloaded", False, EU_RATE + DOWNLOAD, WEIGHTS, EU),
    Case(
        "cache-that-it-reads-and-extends",
        True,
        {"main.py": writes("old", ANSWERS), "seen.jsonl": '{"answer": 5}\n'},
        [("seen.jsonl", "5", "6")],
    ),
    chain(
        "written-by-rename", True, EU_RATE + "open('t', 'w').write(rate)\nos.replace('t', 'x')", "open('x').read()", EU
    ),
    chain(
        "folder-written-by-rename",
        True,
        EU_RATE + "os.mkdir('t')\nopen('t/x', 'w').write(rate)\nos.rename('t', 'done')",
        "open('done/x').read()",
        EU,
    ),
    chain(
        "upstream-run-whose-output-it-never-reads",
        False,
        RATE + "open(sys.argv[1], 'w').write(rate)",
        "open('eu').read()",
        US,
        BOTH,
    ),
    chain(
        "text-that-two-runs-append-to",
        True,
        RATE + "open('all.txt', 'a').write(rate)",
        "open('all.txt').read()",
        EU,
        BOTH,
    ),
    chain(
        "csv-that-two-runs-append-to",
        True,
        RATE + "open('all.csv', 'a').write(f'{sys.argv[1]},{rate}\\n')",
        "open('all.csv').read()",
        EU,
        BOTH,
    ),
    chain(
        "jsonl-that-two-runs-append-to",
        True,
        RATE + "open('all.jsonl', 'a').write(rate + '\\n')",
        "open('all.jsonl').read()",
        EU,
        BOTH,
    ),
    chain(
        "database-that-two-runs-fill",
        True,
        DATABASE,
        "sqlite3.connect('a.db').execute('select * from t').fetchall()",
        EU,
        BOTH,
    ),
    chain("one-of-many-outputs", True, SHARDS, "open('parts/7.txt').read()", EU),
    chain("all-of-many-outputs", True, SHARDS, "sum(int(open(p).read()) for p in glob.glob('parts/*'))", EU),
    chain(
        "outputs-that-it-only-counts",
        True,
        EU_RATE + "os.mkdir('parts')\nfor n in range(int(rate)):\n    open(f'parts/{n}', 'w')",
        "len(os.listdir('parts'))",
        EU,
    ),
    chain(
        "output-that-it-only-measures",
        True,
        EU_RATE + "open('x', 'w').write('.' * int(rate))",
        "os.path.getsize('x')",
        EU,
    ),
    chain(
        "module-that-a-shell-wrote",
        True,
        "",
        "__import__('made').K",
        EU,
        ["sh -c 'echo K = $(cat rates/eu.txt) > made.py'"],
    ),
    Case(
        "cache-from-an-earlier-run",
        True,
        {"main.py": writes("open('cache').read()", CACHED), **RATES},
        EU,
        run=["python main.py"] * 2,
    ),
    Case(
        "total-that-each-run-adds-to",
        True,
        {"main.py": RUNNING_TOTAL, **RATES},
        EU,
        run=["python main.py v rates/eu.txt", "python main.py v rates/us.txt"],
    ),
    Case("own-row-of-a-renamed-table", True, {"main.py": ATOMIC_TABLE, **RATES}, EU, run=ROWS),
    Case("earlier-row-of-a-renamed-table", False, {"main.py": ATOMIC_TABLE, **RATES}, US, run=ROWS),
]
