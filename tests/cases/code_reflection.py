"""Functions that are called, or found, by a name that no code spells."""

from cases import Case, writes
from cases.code_shapes import HELPER, IDLE, PRICES, RAN, in_lib, swapped

NAME = "'gro' + 's' * 2"
GROSS, DISCOUNT = (piece.strip() + "\n" for piece in PRICES.split("\n\n"))
EVERY = "def every():\n    return [name for name in globals() if name[0] != '_']\n"
TRACER = "CALLS = []\ndef note(frame, event, arg):\n    CALLS.append(weight())\ndef weight():\n    return 1.2\n"
PLUGIN = "import importlib\nplugin = importlib.import_module('l' + 'ib')"
PICKLED = "class Model:\n    def __call__(self):\n        return 1.2\n"
MAKE_PICKLE = "python -c \"import lib, pickle; pickle.dump(lib.Model(), open('m.pkl', 'wb'))\""

CASES = [
    in_lib("computed-attribute", True, f"getattr(lib, {NAME})(1)", PRICES, RAN),
    in_lib("computed-attribute-finds-a-new-function", True, "hasattr(lib, 'round' + 'ed')", PRICES, HELPER),
    in_lib("constant-attribute", False, "getattr(lib, 'gross')(1)", PRICES, IDLE),
    in_lib("globals-dispatch", True, "lib.run()", PRICES + f"def run():\n    return globals()[{NAME}](1)\n", RAN),
    in_lib("globals-dispatch-to-an-import", True, f"globals()[{NAME}](1)", PRICES, RAN, setup="from lib import *"),
    in_lib("locals-dispatch-to-an-import", True, "run()", PRICES, RAN,
           setup=f"def run():\n    from lib import gross\n    return locals()[{NAME}](1)"),
    in_lib("globals-of-another-function", True, f"lib.discount.__globals__[{NAME}](1)", PRICES, RAN),
    in_lib("module-from-sys-modules", True, f"vars(sys.modules['lib'])[{NAME}](1)", PRICES, RAN,
           setup="import lib, sys"),
    in_lib("module-getattr-hook", True, "lib.anything(1)", PRICES + "def __getattr__(name):\n    return gross\n", RAN),
    in_lib("expression-from-a-file", True, "eval(open('formula.txt').read())", PRICES, RAN,
           more={"formula.txt": "lib.gross(1)"}),
    in_lib("members-of-a-module", True, "len(inspect.getmembers(lib))", PRICES, HELPER, setup="import inspect, lib"),
    in_lib("dotted-name-in-settings", True, "pkgutil.resolve_name(json.load(open('a.json'))['f'])(1)", PRICES, RAN,
           setup="import lib, pkgutil", more={"a.json": '{"f": "lib:gross"}'}),
    in_lib("class-named-only-by-a-pickle", True, "pickle.load(open('m.pkl', 'rb'))()", PICKLED, RAN,
           setup="import lib, pickle", build=MAKE_PICKLE),
    in_lib("class-named-only-in-an-annotation", True, "typing.get_type_hints(lib.f)['x'].__args__[0]()()",
           PICKLED + "def f(x: 'list[Model]'):\n    pass\n", RAN, setup="import lib, typing"),
    in_lib("called-from-a-profile-hook", True, "lib.CALLS[0]", TRACER, RAN,
           setup="import lib, sys\nsys.setprofile(lib.note)\nlen('')\nsys.setprofile(None)"),
    in_lib("plugin-and-an-idle-function", False, "plugin.gross(1)", PRICES, IDLE, setup=PLUGIN),
    in_lib("plugin-and-a-new-helper", False, "plugin.gross(1)", PRICES, HELPER, setup=PLUGIN),
    in_lib("plugin-and-a-computed-name", True, f"getattr(plugin, {NAME})(1)", PRICES, RAN, setup=PLUGIN),
    in_lib("plugin-handed-to-a-library", True, "'{0.rounded}'.format(plugin)[:9]",
           "def __getattr__(name):\n    return None\n" + PRICES, HELPER, setup=PLUGIN),
    Case("submodule-by-computed-path", True,
         {"main.py": writes(f"functools.reduce(getattr, ['l' + 'ib', {NAME}], shop)(1)", "import functools, shop.lib"),
          "shop/__init__.py": "", "shop/lib.py": PRICES},
         [("shop/lib.py", *RAN)]),
    swapped("reordered-under-a-lookup", False, f"getattr(lib, {NAME})(1)", "", GROSS, DISCOUNT),
    swapped("reordered-under-a-listing", True, "lib.every()", EVERY, GROSS, DISCOUNT),
    swapped("classes-reordered-under-a-listing", True, "lib.every()", EVERY,
            "class A:\n    pass\n", "class B:\n    pass\n"),
    swapped("function-moved-past-a-listing", True, "lib.NAMES", "", GROSS, "NAMES = [*globals()][-1]\n"),
]  # fmt: skip
