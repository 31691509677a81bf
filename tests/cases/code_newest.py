"""What the newest Pythons added: late annotations, lazy imports, template strings and subinterpreters."""

from cases import Case, writes
from cases.code_shapes import IDLE, PRICES, RAN, in_lib

HINTED = "def limit():\n    return 7\n\ndef f(x: limit()):\n    return 1\n"
HINT = "lib.f.__annotations__['x']"
LAZY = "lazy from prices import gross\n\ndef used():\n    return gross(1)\n\ndef plain():\n    return 1\n"
TEMPLATE = "def ask(n):\n    return t'Give {n} words'\n"
RECORD = (
    "from typing import NamedTuple\n\nclass Row(NamedTuple):\n    a: int\n    def b(self) -> int:\n        return 2\n"
)
LAZY_PRICES = {"setup": "lazy import lib", "needs": ("3.15",)}
POOLED = "import json, lib\nfrom concurrent.futures import {0}\nif __name__ == '__main__':\n"
POOLED += "    json.dump({{'v': {0}(1).submit(lib.gross, 1).result()}}, open('out.json', 'w'))\n"
SHELF = "import shelve; s = shelve.open('a b'); s['n'] = open('n.txt').read(); s.close()"
NEWEST = {"needs": ("3.15",)}

CASES = [
    in_lib("late-annotation-calls-a-function", True, HINT, HINTED, ("return 7", "return 8"), **NEWEST),
    in_lib("late-annotation-edited", True, HINT, HINTED, ("x: limit()", "x: limit() + 1"), **NEWEST),
    in_lib("annotations-read-and-the-body-idle", False, HINT, HINTED, ("return 1", "return 2"), **NEWEST),
    in_lib("annotation-never-evaluated", False, "lib.f(0)", HINTED, ("return 7", "return 8"), **NEWEST),
    in_lib("record-with-an-idle-method", False, "lib.Row(1).a", RECORD, ("return 2", "return 3"), **NEWEST),
    in_lib("lazy-import-used", True, "lib.gross(1)", PRICES, RAN, **LAZY_PRICES),
    in_lib("lazy-import-used-for-another-function", False, "lib.gross(1)", PRICES, IDLE, **LAZY_PRICES),
    in_lib("lazy-import-never-used", False, "1", PRICES, RAN, **LAZY_PRICES),
    in_lib("lazy-import-made-eager", True, "[lib.plain(), 'prices' in sys.modules]", LAZY, ("lazy ", ""),
           setup="import lib, sys", more={"prices.py": PRICES}, **NEWEST),
    in_lib("template-string", True, "lib.ask(3).strings", TEMPLATE, ("Give", "Name"), **NEWEST),
    Case("subinterpreter", True, {"main.py": POOLED.format("InterpreterPoolExecutor"), "lib.py": PRICES},
         [("lib.py", *RAN)], **NEWEST),
    Case("shelf-opened-by-its-uri", True, {"main.py": writes("shelve.open('a b', 'r')['n']", "import shelve"),
         "n.txt": "1"}, [("n.txt", "1", "2")], build=f'sh -c "rm -f a?b; python -c \\"{SHELF}\\""', **NEWEST),
]  # fmt: skip
