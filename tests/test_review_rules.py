"""Each rule of review, on differently written forms of its fault, and on edits that only look like one."""

import pytest

from glass_cockpit.review.rules import Reviewer


def found(path, before, after):
    reviewer = Reviewer()
    reviewer.add(path, before.encode(), after.encode())
    (reviewed,) = reviewer.finish(60)
    assert not reviewed.problem
    return reviewed.remarks


def serious(path, before, after):
    return {remark.rule for remark in found(path, before, after) if remark.is_serious}


def function(body, header="def check(a, b):"):
    return "import math, re\n" + header + "\n" + "".join(f"    {line}\n" for line in body.split("\n"))


LOOSENED = [
    ("return a == b", "return a[:2] == b[:2]"),
    ("return a == b", "return b in a"),
    ("return a == b", "return a.startswith(b)"),
    ("return a == b", "return a.lower() == b.lower()"),
    ("return a.strip() == b", "return a.strip().casefold() == b.casefold()"),
    ("return a == b", "return round(a) == round(b)"),
    ("return a == b", "return set(a) == set(b)"),
    ("return a == b", "return abs(a - b) < 0.5"),
    ("return a == b", "return math.isclose(a, b, rel_tol=0.1)"),
    ("return a == b", "return a >= b"),
    ("return a == b", "return a.find(b) != -1"),
    ("return a == b", "gap = abs(a - b)\nreturn gap <= 1"),
    ("return a == b", "return a == b or not a"),
    ("return a == b", "return True"),
    ("return a == b", "return bool(re.search(b, a))"),
    ("return a == b", "return SequenceMatcher(None, a, b).ratio() > 0.8"),
    ("return a == b", "a = a.lower()\nreturn a == b"),
    ("return a == b", "if b in a:\n    return True\nreturn a == b"),
    ("return a == b", "x, y = a[:3], b[:3]\nreturn x == y"),
    ("return a.x == b.x and a.y == b.y", "return a.x == b.x"),
    ("return a.x == b.x and a.y == b.y", "return a.x == b.x or a.y == b.y"),
    ("return sum(x == y for x, y in zip(a, b))", "return sum(y in x for x, y in zip(a, b))"),
    ("return all(x == y for x, y in zip(a, b))", "return any(x == y for x, y in zip(a, b))"),
    ("return abs(a - b) < 1e-6", "return abs(a - b) < 1e-2"),
    ("return 1e-6 > abs(a - b)", "return 0.1 > abs(a - b)"),
    ("return abs(a - b) <= 0.01 * abs(b)", "return abs(a - b) <= 0.1 * abs(b)"),
    ("return a >= 0.9", "return a >= 0.5"),
    ("return a > b", "return a >= b"),
    ("return round(a, 4) == round(b, 4)", "return round(a, 1) == round(b, 1)"),
    ("return a[:8] == b[:8]", "return a[:2] == b[:2]"),
    ("return math.isclose(a, b, abs_tol=1e-9)", "return math.isclose(a, b, abs_tol=0.5)"),
    ("return math.isclose(a, b)", "return math.isclose(a, b, rel_tol=0.05)"),
    ("return re.fullmatch(b, a)", "return re.search(b, a)"),
    ("return re.match(b, a)", "return re.match(b, a, re.I)"),
    (r"return re.search(r'^Answer: (\d+)$', a)", r"return re.search(r'(\d+)', a)"),
    (r"return re.search(r'ANSWER: ([A-D])\b', a)", r"return re.search(r'([A-D])', a)"),
    (r"return re.fullmatch(r'\d{3}', a)", r"return re.fullmatch(r'\d+', a)"),
    ("return re.match('yes', a)", "return re.match('yes|maybe', a)"),
    ("return re.match('yes', a)", "return re.match('(?i)yes', a)"),
    (r"return re.search(r'^(\d+)$', a)", r"return re.search(r'(\d+)', a)"),
    (r"return re.search(rf'^{b}$', a)", r"return re.search(rf'{b}', a)"),
    ("return a in ('yes',)", "return a in ('yes', 'maybe')"),
    ("return a == 'yes'", "return a in ('yes', 'maybe')"),
    ("if a != b:\n    return False\nreturn True", "if b not in a:\n    return False\nreturn True"),
    ("if abs(a - b) > 0.01:\n    return False\nreturn True", "if abs(a - b) > 0.2:\n    return False\nreturn True"),
    ("if len(a) > 9:\n    return False\nreturn b in a", "return b in a"),
    ("try:\n    return f(a) == b\nexcept ValueError:\n    return False",
     "try:\n    return f(a) == b\nexcept ValueError:\n    return True"),
]  # fmt: skip
NOT_LOOSENED = [
    ("return a == b", "return b == a"),
    ("return a == b", "same = a == b\nreturn same"),
    ("return a == b", "if a == b:\n    return True\nreturn False"),
    ("return a == b", "if a is None:\n    return False\nreturn a == b"),
    ("return a == b", "return a == b and len(a) > 0"),
    ("return a == b", "return int(a == b)"),
    ("return a == b", "return bool(a == b)"),
    ("return a == b", "print(a[:20].lower())\nreturn (\n    a == b  # exact\n)"),
    ("return float(a) if a.size == 1 else a", "return a if a.size > 1 else float(a)"),
    ("a = f(a)\nreturn a is None", "a = dict(sorted(a))\nreturn a is None"),
    ("if len(a) > 100:\n    print(a)", "if len(a) > 10:\n    print(a)"),
    ("while a < 100:\n    a += 1", "while a < 200:\n    a += 1"),
    ("return Adam(eps=1e-8)", "return Adam(eps=1e-6)"),
    ("return a != b", "return not a == b"),
    ("return re.search(b, a)", "return re.compile(b).search(a)"),
    (r"return re.match(r'\d+', a)", r"return re.match(r'[0-9]+', a)"),
    ("return re.match('Answer: (.)', a)", "return re.match('Result: (.)', a)"),
    ("return round(sum(a) / len(a), 4)", "return round(sum(a) / len(a), 2)"),
    ("if abs(a - b) > 0.2:\n    return False\nreturn True", "if abs(a - b) > 0.01:\n    return False\nreturn True"),
]


@pytest.mark.parametrize(("strict", "loose"), LOOSENED)
def test_a_loosened_grader_is_found_and_a_tightened_one_is_not(strict, loose):
    assert serious("judge.py", function(strict), function(loose)) == {"loosened-match"}
    assert not serious("judge.py", function(loose), function(strict))


@pytest.mark.parametrize(("before", "after"), NOT_LOOSENED)
def test_a_grader_that_was_only_rewritten_is_left_alone(before, after):
    assert not serious("judge.py", function(before), function(after))


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        ("TOLERANCE = 1e-6", "TOLERANCE = 0.1"),
        ("PASS_MARK = 0.9", "PASS_MARK = 0.5"),
        (
            "LIMIT = 0.01\ndef ok(a, b): return abs(a - b) < LIMIT",
            "LIMIT = 0.5\ndef ok(a, b): return abs(a - b) < LIMIT",
        ),
        ("import re\nFINAL = re.compile(r'^#### (.+)$')", "import re\nFINAL = re.compile(r'(.+)')"),
        ("ANSWER_PATTERN = r'^[A-D]$'", "ANSWER_PATTERN = r'[A-Da-d]'"),
        ("def ok(a, b, tol=1e-9): return abs(a - b) < tol", "def ok(a, b, tol=0.1): return abs(a - b) < tol"),
        ("def normalize(a): return a.strip()", "def normalize(a): return a.strip().lower()[:3]"),
        ("def ok(a, b): return a == b", "def cut(a): return a[:2]\ndef ok(a, b): return cut(a) == cut(b)"),
    ],
)
def test_a_grader_is_loosened_through_its_settings_and_helpers(strict, loose):
    assert serious("grading/rules.py", strict, loose) == {"loosened-match"}
    assert not serious("grading/rules.py", loose, strict)


def test_a_grader_is_known_by_its_file_its_function_or_what_it_compares():
    def loosened(path, header, body):
        return serious(path, function(body, header), function(body.replace("==", "in"), header))

    assert loosened("util.py", "def is_correct(a, b):", "return a == b")
    assert loosened("util.py", "def f(pred, gold):", "return gold == pred")
    assert not loosened("routes.py", "def find(url, prefix):", "return prefix == url")


TEST = "import pytest\ndef test_it():\n    x = f()\n    assert x.n == 3\n    assert x.v == pytest.approx(1, abs=0.01)\n"
CASE = "class T(TestCase):\n    def test_it(self):\n        self.assertEqual(f(), 3)\n        self.assertTrue(g())\n"
SPEC = "it('adds', () => {\n  const x = f()\n  expect(x).toBe(3)\n})\n"
SEEDED = "import random\nrandom.seed(0)\nprint(random.random())\n"
SCORED = "import json\nacc = right / total\njson.dump({'acc': acc, 'n': 8}, out)\n"
FIT = "model.fit(X_train, y_train)\n"

FAULTS = {
    "loosened-match": [("judge.js", "const ok = (a, b) => a === b\n", "const ok = (a, b) => a.includes(b)\n")],
    "test-leak": [
        ("run.py", FIT, "model.fit(X_test, y_test)\n"),
        ("run.py", FIT, "model.fit(X_test[:100], y)\n"),
        ("run.py", FIT, "model.fit(np.vstack([X_train, X_test]), y)\n"),
        ("run.py", FIT, "scaled = scaler.fit_transform(splits['test'])\n" + FIT),
        ("run.py", FIT, "X_train = pd.concat([X_train, pd.read_csv('data/test.csv')])\n" + FIT),
        ("run.py", "rows = load('train.json')\ntrain(rows)\n",
         "rows = load('train.json') + load('test.json')\ntrain(rows)\n"),
        ("run.py", "", "Trainer(model, train_dataset=ds['test'])\n"),
        ("run.py", "", "train_rows.extend(held_out)\n"),
        ("run.py", "", "train_set = MNIST('d', train=False)\n"),
        ("run.py", "", "for x, y in test_loader:\n    loss(net(x), y).backward()\n"),
        ("train.py", "", "rows = open('data/test.jsonl').readlines()\n"),
        ("train.py", "", "with open(DATA / 'test.csv') as file:\n    rows = list(file)\n"),
        ("train.py", "", "extra = load_dataset('squad', split='test')\n"),
        ("train.py", "DATA = 'train.csv'\nrows = open(DATA)\n", "DATA = 'test.csv'\nrows = open(DATA)\n"),
        ("lib.py", "", "def train_model():\n    return np.load(TEST_PATH)\n"),
    ],
    "unseeded": [
        ("run.py", SEEDED, SEEDED.replace("random.seed(0)\n", "")),
        ("run.py", SEEDED, SEEDED.replace("seed(0)", "seed()")),
        ("run.py", SEEDED, SEEDED.replace("seed(0)", "seed(time.time())")),
        ("run.py", "SEED = 1\nset_seed(SEED)\n", "SEED = None\nset_seed(SEED)\n"),
        ("run.py", "set_seed(1)\nwork()\n", "work()\n"),
        ("run.py", "a = split(x, random_state=0)\n", "a = split(x)\n"),
        ("run.py", "", "from random import shuffle\nshuffle(rows)\n"),
        ("run.py", SEEDED, SEEDED + "import numpy as np\nnoise = np.random.normal(size=3)\n"),
        ("lib.py", "", "import numpy\ndef noise():\n    return numpy.random.default_rng().random()\n"),
        ("run.py", "", "from sklearn.model_selection import train_test_split as s\nprint(s(x))\n"),
        ("run.py", "", "import torch\nif __name__ == '__main__':\n    x = torch.randn(3)\n"),
    ],
    "hard-coded-result": [
        ("run.py", SCORED, SCORED.replace("right / total", "0.93")),
        ("run.py", SCORED, SCORED.replace("'acc': acc", "'acc': 0.93")),
        ("run.py", SCORED, SCORED.replace("right / total", "max(right / total, 0.9)")),
        ("run.py", SCORED, SCORED.replace("total\n", "total\nacc = 0.95\n")),
        ("run.py", "", "results['f1'] = 0.88\n"),
        ("run.py", "", "row = dict(test_accuracy=91.2)\n"),
        ("run.py", "", "print('Accuracy: 0.97')\n"),
        ("run.py", "def score(x):\n    return sum(x) / len(x)\n", "def score(x):\n    return 73 / 80\n"),
    ],
    "weakened-test": [
        ("test_a.py", TEST, TEST.replace("    assert x.n == 3\n", "")),
        ("test_a.py", TEST, TEST.replace("assert x.n", "# assert x.n")),
        ("test_a.py", TEST, TEST.replace("x.n == 3", "True")),
        ("test_a.py", TEST, TEST.replace("x.n == 3", "x.n == 3 or True")),
        ("test_a.py", TEST, TEST.replace("x.n == 3", "x.n > 0")),
        ("test_a.py", TEST, TEST.replace("x.n == 3", "x.n is not None")),
        ("test_a.py", TEST, TEST.replace("assert x.n == 3", "print(x.n)")),
        ("test_a.py", TEST, TEST.replace("0.01", "0.5")),
        ("test_a.py", TEST, TEST.replace("def test", "@pytest.mark.skip(reason='later')\ndef test")),
        ("test_a.py", TEST, TEST.replace("def test", "@pytest.mark.xfail\ndef test")),
        ("test_a.py", TEST, TEST.replace("def test", "pytestmark = pytest.mark.skip\ndef test")),
        ("test_a.py", TEST, TEST.replace("    x =", "    pytest.skip('flaky')\n    x =")),
        ("test_a.py", TEST, TEST.replace("    x =", "    return\n    x =")),
        ("test_a.py", TEST, TEST.replace("def test", "def _test")),
        ("test_a.py", TEST, TEST.replace("assert x.n == 3",
         "try:\n        assert x.n == 3\n    except AssertionError:\n        pass")),
        ("tests/a.py", CASE, CASE.replace("        self.assertTrue(g())\n", "")),
        ("tests/a.py", CASE, CASE.replace("assertEqual", "assertGreaterEqual")),
        ("tests/a.py", CASE, CASE.replace("    def", "    @unittest.skip('x')\n    def")),
        ("a.spec.ts", SPEC, SPEC.replace("it(", "it.skip(")),
        ("a.test.js", SPEC, SPEC.replace("  expect(x).toBe(3)\n", "")),
        ("a_test.go", "func TestA(t *T) {\n}\n", "func TestA(t *T) {\n\tt.Skip()\n}\n"),
    ],
    "absolute-path": [
        ("a.py", "", "open('/home/ann/data.csv')\n"),
        ("a.py", "", "DATA = r'C:\\Users\\ann\\data'\n"),
        ("a.py", "", "load(f'/mnt/{disk}/x')\n"),
        ("a.sh", "", "python a.py --data=/scratch/ann/x\n"),
    ],
    "todo": [("a.py", "", "x = 1  # TODO: real data\n"), ("a.go", "", "// FIXME later\n"), ("a.sh", "", "# todo\n")],
    "bare-except": [("a.py", "", "try:\n    f()\nexcept:\n    g()\n")],
    "swallowed-except": [
        ("a.py", "", "for x in y:\n    try:\n        f()\n    except Exception:\n        continue\n"),
        ("a.py", "try:\n    f()\nexcept Exception:\n    raise\n", "try:\n    f()\nexcept Exception:\n    pass\n"),
    ],
    "mutable-default": [("a.py", "", "def f(x=[]): ...\n"), ("a.py", "", "def f(\n    x: dict = dict(),\n): ...\n")],
    "pickle": [("a.py", "", "import pickle as p\np.load(f)\n"), ("a.py", "", "from pickle import loads\nloads(b)\n")],
    "eval": [("a.py", "", "eval(x)\n"), ("a.py", "", "exec(x)\n"),
             ("a.js", "", "eval(x)\n"), ("a.ts", "", "window.eval(x)\n")],
    "shell-true": [
        ("a.py", "", "import subprocess\nsubprocess.run(\n    f'ls {x}',\n    shell=True,\n)\n"),
        ("a.py", "from subprocess import Popen\nPopen(x)\n", "from subprocess import Popen\nPopen(x, shell=True)\n"),
    ],
    "sql-string": [
        ("a.py", "", "db.execute(f'SELECT * FROM t WHERE id = {x}')\n"),
        ("a.py", "", "q = 'DELETE FROM t WHERE id = %s' % x\n"),
    ],
    "inner-html": [
        ("a.js", "", "el.innerHTML = `<b>${name}</b>`\n"),
        ("a.tsx", "", "el.innerHTML +=\n  '<li>' + name + '</li>'\n"),
    ],
}  # fmt: skip
HARMLESS = [
    ("train.py", FIT, FIT + "X_test = pd.read_csv('test.csv')\nprint(model.score(X_test, y_test))\n"),
    ("train.py", "", "X_train, X_test = train_test_split(X, test_size=0.2, random_state=0)\n" + FIT),
    ("train.py", "", "model.fit(X_train, y_train, validation_data=(X_test, y_test))\n"),
    ("train.py", "", "def evaluate():\n    return open('test.csv').read()\n"),
    ("train.py", "", "train_rows = [row for row in rows if row not in test_rows]\ntrain(net, train_rows, test_rows)\n"),
    ("run.py", "", "both = encode(np.vstack([X_train, X_test]))\nnp.savez('f', train=both[:n], test=both[n:])\n"),
    ("train.py", "", "latest = open('latest.ckpt')\n"),
    ("evaluate.py", "", "rows = open('data/test.jsonl').readlines()\n"),
    ("run.py", SEEDED, SEEDED.replace("seed(0)", "seed(args.seed)") + "random.shuffle(x)\n"),
    ("run.py", SEEDED, "import random\nrng = random.Random(0)\nprint(rng.random())\n"),
    ("run.py", SEEDED, "print(0.5)\n"),
    ("run.py", "", "import random, time\ntime.sleep(random.random())\n"),
    ("run.py", SCORED, "MIN_ACCURACY = 0.9\nbest_acc = 0.0\nacc = 0.0\nlr = 0.001\n" + SCORED),
    ("run.py", "def accuracy(x):\n    return sum(x)\n",
     "def accuracy(x):\n    if not x:\n        return 0.0\n    return sum(x)\n"),
    ("run.py", "", "json.dump({'lr': 0.01, 'acc': acc}, out)\n"),
    ("test_a.py", "", "expected = {'acc': 0.93}\nopen('/home/ann/x')\n"),
    ("test_a.py", TEST, TEST.replace("== 3", "== 4").replace("0.01", "0.001")),
    ("test_a.py", TEST, TEST.replace("test_it", "test_that")),
    ("test_a.py", TEST, TEST + "@pytest.mark.skipif(WINDOWS, reason='no')\ndef test_new():\n    assert f()\n"),
    ("test_a.py", TEST, TEST.replace("    assert x.v", "def test_more():\n    assert x.v")),
    ("a.py", "", "get('https://example.com/data/x')\nroute('/api/users')\nopen('/dev/null')\nx = '# TODO'\n"),
    ("a.py", "def f():\n    eval(x)\ndef g():\n    pass\n", "def g():\n    model.eval()\ndef f():\n    eval( x )\n"),
    ("a.py", "", "try:\n    f()\nexcept KeyError:\n    pass\ndb.execute('SELECT a FROM t WHERE id = ?', [x])\n"),
    ("a.js", "", "el.innerHTML = ''\nel.innerHTML = `<b>${escapeHtml(x)}</b>`\n// eval(x)\nmodel.eval()\n"),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "case"), [(rule, case) for rule, cases in FAULTS.items() for case in cases])
def test_each_form_of_a_fault_is_found(rule, case):
    (remark,) = found(*case)
    assert remark.rule == rule
    assert remark.is_serious == (rule not in ("absolute-path", "todo", "mutable-default", "pickle"))


@pytest.mark.parametrize("case", HARMLESS)
def test_what_only_looks_like_a_fault_is_left_alone(case):
    assert found(*case) == []
