"""Functions: their bodies, headers, docstrings and places."""

from cases import Case, writes
from cases.code_shapes import HELPER, IDLE, PRICES, RAN, in_lib, swapped

ONE, TWO = "def pick():\n    return 1\n", "def pick():\n    return 2\n"
OTHER = "def other():\n    return 3\n"
ASK = 'def ask(question, tries=1):\n    """Be brief."""\n    return question\n'
OVERLOADED = (
    "from typing import overload\n\n@overload\ndef gross(net: int) -> float: ...\n"
    "@overload\ndef gross(net: float) -> float: ...\n"
    + PRICES.replace("net * 1.2", "net * 1.2 if net else discount(0)")
)
BRANCHES = "FAST = True\nif FAST:\n    def pick():\n        return 1\nelse:\n    def pick():\n        return 2\n"
GUARDED = "import json\nif __name__ == '__main__':\n    json.dump({'v': 1}, open('out.json', 'w'))\n"
WARNS = "import warnings\n" + PRICES.replace("    return net * 1.2", "    warnings.warn('old')\n    return net * 1.2")
FAILS = "import lib, traceback\ntry:\n    lib.gross(None)\nexcept TypeError:\n    traceback.format_exc()"

CASES = [
    in_lib("function-that-ran", True, "lib.gross(100)", PRICES, RAN),
    in_lib("function-that-did-not-run", False, "lib.gross(100)", PRICES, IDLE),
    in_lib("idle-function-removed", False, "lib.gross(1)", PRICES, ("def discount(net):\n    return net * 0.9\n", "")),
    in_lib("idle-function-gains-a-docstring", False, "lib.gross(1)", PRICES, ("return net * 0.9", "'Sale.'")),
    in_lib("idle-function-typed", False, "lib.gross(1)", PRICES, ("discount(net)", "discount(net: int) -> float")),
    in_lib("new-helper-with-a-call-in-its-header", True, "lib.random.random()", "import random\nrandom.seed(0)\n",
           ("seed(0)\n", "seed(0)\ndef jitter(by=random.random()):\n    return by\n")),
    in_lib("new-cached-helper", False, "lib.gross(1)", "import functools\n" + PRICES,
           ("def discount", "@functools.lru_cache(maxsize=8)\ndef slow():\n    return 0\n\ndef discount")),
    Case("new-helper-under-the-main-guard", False, {"main.py": GUARDED},
         [("main.py", "    json.dump", "    def show():\n        return 0\n    json.dump")]),
    in_lib("new-function-hides-a-star-import", True, "sqrt(4)", PRICES, ("def gross", "def sqrt"),
           setup="from math import *\nfrom lib import *"),
    in_lib("function-under-another-name", True, "price(1)", PRICES, RAN, setup="from lib import gross as price"),
    in_lib("function-re-exported", True, "shop.total(1)", PRICES, RAN, setup="import shop",
           more={"shop/__init__.py": "from lib import gross as total\n"}),
    in_lib("re-exported-and-idle", False, "shop.gross(1)", PRICES, IDLE, setup="import shop",
           more={"shop/__init__.py": "from lib import gross, discount\n__all__ = ['gross', 'discount']\n"}),
    in_lib("function-named-like-its-module", False, "list(map(lib, [lib(1)]))", PRICES.replace("gross", "lib"), IDLE,
           setup="from lib import lib"),
    in_lib("idle-function-shares-a-word-with-the-data", False, "lib.gross(json.load(open('a.json'))['n'])",
           PRICES, IDLE, more={"a.json": '{"n": 1, "note": "no discount"}'}),
    # Merely named
    in_lib("docstring-of-a-named-function", True, "lib.ask.__doc__", ASK, ("brief", "thorough")),
    in_lib("signature-of-a-named-function", True, "str(inspect.signature(lib.ask))", ASK, ("tries=1", "tries=2"),
           setup="import inspect, lib"),
    in_lib("body-behind-a-signature", False, "str(inspect.signature(lib.ask))", ASK, ("return question", "return 0"),
           setup="import inspect, lib", needs=("3.12",)),
    in_lib("generator-never-started-becomes-a-function", True, "(lib.fill(), lib.SEEN)[1]",
           "SEEN = []\ndef fill():\n    SEEN.append(1)\n    yield\n", ("    yield\n", "")),
    in_lib("coroutine-never-awaited-becomes-a-function", True, "(lib.fill(), lib.SEEN)[1]",
           "SEEN = []\nasync def fill():\n    SEEN.append(1)\n", ("async def", "def")),
    in_lib("overloads-reach-nothing", False, "lib.gross(1)", OVERLOADED, IDLE, needs=("3.12",)),
    in_lib("idle-arm-calls-a-later-function", False, "lib.ARMS['a']()",
           "def a():\n    return gross(1)\ndef b():\n    return 0\nARMS = {'a': a, 'b': b}\n" + PRICES,
           ("def b():\n    return 0", "def b():\n    return gross(2)"), needs=("3.12",)),
    # Code objects and source
    in_lib("code-object-shipped", True, "lib.outer.__code__.co_consts[-1]", "def outer():\n    return 7\n", ("7", "8")),
    in_lib("source-read-as-data", True, "inspect.getsource(lib.gross)", PRICES, ("* 1.2", "* 1.2  # with tax"),
           setup="import inspect, lib"),
    in_lib("source-shown-in-a-warning", False, "lib.gross(1)", WARNS, IDLE),
    in_lib("source-shown-in-a-traceback", False, "lib.gross(1)", PRICES, IDLE, setup=FAILS),
    in_lib("byte-order-mark-added", False, "lib.gross(1)", PRICES, ("def gross", "\ufeffdef gross")),
    in_lib("declared-encoding-changed", True, "lib.WORD", "# coding: utf-8\nWORD = 'é'\n", ("utf-8", "latin-1")),
    in_lib("broken-optional-module-mended", True, "rate", "RATE = = 2\n", ("= =", "="),
           setup="try:\n    from lib import RATE as rate\nexcept SyntaxError:\n    rate = 1"),
    in_lib("spaces-in-a-self-describing-f-string", True, "lib.TEXT", "N = 1\nTEXT = f'{N=}'\n", ("{N=}", "{N = }")),
    # Order
    swapped("functions-reordered", False, "lib.pick() + lib.other()", "", ONE, OTHER),
    swapped("function-moved-past-a-call", False, "lib.pick()", "", ONE, "SIZE = len('abc')\n"),
    swapped("redefinitions-reordered", True, "lib.pick()", "", ONE, TWO),
    swapped("redefinition-moved-between-calls", True, "[lib.A, lib.B]", ONE + "A = pick()\n", "B = pick()\n", TWO),
    swapped("builtin-hidden-earlier", True, "lib.B", "A = abs(-1)\n", "B = abs(-2)\n", "def abs(x):\n    return 0\n"),
    swapped("default-taken-after-a-rebinding", True, "lib.f()", "K = 1\n", "def f(k=K):\n    return k\n", "K = 2\n"),
    swapped("default-taken-after-a-mutation", True, "lib.f()", "C = {'k': 1}\n", "def f(k=C['k']):\n    return k\n",
            "C['k'] = 2\n"),
    in_lib("conditional-definition-that-ran", True, "lib.pick()", BRANCHES, ("return 1", "return 5")),
    in_lib("conditional-definition-idle", False, "lib.pick()", BRANCHES, ("return 2", "return 5"), needs=("3.12",)),
    in_lib("definition-moved-into-a-dead-branch", True, "hasattr(lib, 'pick')", "if 0:\n    pass\n" + ONE,
           ("    pass\n" + ONE, "    def pick():\n        return 1\n")),
    Case("new-helper-in-a-package-run-with-m", False,
         {"shop/__init__.py": PRICES, "shop/go.py": writes("1")}, [("shop/__init__.py", *HELPER)],
         run=["python -m shop.go"]),
]  # fmt: skip
