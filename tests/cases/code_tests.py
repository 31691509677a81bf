"""Results that come from pytest, unittest and doctest."""

from cases import Case, writes
from cases.code_shapes import HELPER, IDLE, PRICES, RAN

CONFTEST = """\
import json, pytest

@pytest.fixture
def net():
    return 10

def pytest_terminal_summary(terminalreporter):
    passed = [report.nodeid for report in terminalreporter.stats.get('passed', [])]
    with open('out.json', 'w') as out:
        json.dump({'v': passed}, out)
"""
FIRST, SECOND = "def test_gross(net):\n    assert lib.gross(net) == 12\n", "def test_sale():\n    assert 2 > 1\n"
MANY = "@pytest.mark.parametrize('n', [1, 2])\ndef test_many(n):\n    assert n\n"
SUITE = {"conftest.py": CONFTEST, "test_lib.py": "import lib, pytest\n" + FIRST + SECOND + MANY, "lib.py": PRICES}
UNITS = {
    "main.py": writes(
        "[done.testsRun, len(done.failures)]",
        "import unittest\ndone = unittest.TextTestRunner().run(unittest.defaultTestLoader.discover('.'))",
    ),
    "test_lib.py": "import lib, unittest\nclass Prices(unittest.TestCase):\n"
    "    def test_gross(self):\n        self.assertEqual(lib.gross(10), 12)\n",
    "lib.py": PRICES,
}
DOCTESTS = {"main.py": writes("doctest.testmod(lib)", "import doctest, lib"), "lib.py": PRICES}
EXAMPLE = ("    return net * 0.9", "    '''\n    >>> 1\n    1\n    '''\n    return net * 0.9")


def under_pytest(name, changes, edit, options="", needs=()):
    run = [f"sh -c 'python -m pytest -q -p no:cacheprovider {options} || true'"]
    return Case(name, changes, SUITE, [edit], run=run, needs=("pytest", *needs))


CASES = [
    under_pytest("code-under-test", True, ("lib.py", *RAN)),
    under_pytest("code-that-no-test-runs", False, ("lib.py", *IDLE)),
    under_pytest("fixture", True, ("conftest.py", "return 10", "return 11")),
    under_pytest("parameters", True, ("test_lib.py", "[1, 2]", "[1, 2, 3]")),
    under_pytest("new-test", True, ("test_lib.py", SECOND, SECOND + SECOND.replace("sale", "more"))),
    under_pytest("new-test-file", True, ("test_more.py", None, SECOND)),
    under_pytest("new-test-helper", False, ("test_lib.py", SECOND, SECOND + "def setup_prices():\n    return 0\n")),
    under_pytest("new-setup-hook", True, ("test_lib.py", SECOND, SECOND + "def setup_function():\n    1 / 0\n")),
    under_pytest("comment-in-a-test", False, ("test_lib.py", "2 > 1", "2 > 1  # surely")),
    under_pytest("deselected-test", False, ("test_lib.py", "2 > 1", "2 < 1"), "-k gross", needs=("3.12",)),
    under_pytest("tests-reordered-beside-a-new-helper", True,
                 ("test_lib.py", FIRST + SECOND, SECOND + FIRST + "def make():\n    return 0\n")),
    Case("unittest-code-under-test", True, UNITS, [("lib.py", *RAN)]),
    Case("unittest-new-test", True, UNITS, [("test_lib.py", "12)\n", "12)\n    def test_more(self):\n        pass\n")]),
    Case("unittest-new-helper", False, UNITS, [("lib.py", *HELPER)]),
    Case("first-doctest", True, DOCTESTS, [("lib.py", *EXAMPLE)]),
]  # fmt: skip
