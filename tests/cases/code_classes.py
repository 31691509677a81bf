"""Classes: methods that Python or a library calls unnamed, and what sees a class being made."""

from cases.code_shapes import in_lib, swapped

BOX = """\
class Box:
    def __init__(self):
        self.size = 2
    def __len__(self):
        return 3
    @property
    def area(self):
        return self.size * 4
    def label(self):
        return 'box'
"""
NEW_METHOD = ("    def label", "    def shout(self):\n        return 0\n    def label")
POINT = "from dataclasses import dataclass\n\n@dataclass\nclass Point:\n    x: int = 1\n    y: int = 2\n"
LEVEL = "import enum\n\nclass Level(enum.Enum):\n    LOW = 1\n    HIGH = 2\n"
OR_NONE = "import lib\ntry:\n    level = lib.Level(7).name\nexcept ValueError:\n    level = None"
VISITOR = """\
import ast

class Count(ast.NodeVisitor):
    n = 0
    def visit_Name(self, node):
        self.n += 1
"""
VISITS = "import ast, lib\ncount = lib.Count()\ncount.visit(ast.parse('a + 1'))"
PLUGINS = "ALL = []\nclass Base:\n    def __init_subclass__(cls):\n        ALL.append(cls)\n"
A = "class A(Base):\n    def __call__(self):\n        return 1\n"
B = "class B(Base):\n    def __call__(self):\n        return 2\n"
BASE = "class Base:\n    pass\n"
STEPS = """\
class Ordered(type):
    def __init__(cls, name, bases, contents):
        cls.steps = [key for key in contents if key[0] != '_']

class Plan(metaclass=Ordered):
"""
WASH, DRY = "    def wash(self):\n        pass\n", "    def dry(self):\n        pass\n"
SIZED = """\
from typing import Protocol, runtime_checkable

@runtime_checkable
class Loud(Protocol):
    def shout(self): ...

"""
DISPATCH = """\
from functools import singledispatch

@singledispatch
def size(x):
    return 0

@size.register
def _(x: int):
    return 1

@size.register
def _(x: str):
    return 2
"""

CASES = [
    in_lib("dunder-method", True, "len(lib.Box())", BOX, ("return 3", "return 4")),
    in_lib("property", True, "lib.Box().area", BOX, ("* 4", "* 5")),
    in_lib("new-dunder-method", True, "bool(lib.Box())", BOX,
           ("    def label", "    def __bool__(self):\n        return False\n    def label")),
    in_lib("new-method", False, "lib.Box().area", BOX, NEW_METHOD, needs=("3.12",)),
    in_lib("new-method-beside-vars-of-arguments", False, "[lib.Box().area, vars(args)]", BOX, NEW_METHOD,
           setup="import argparse, lib\nargs = argparse.ArgumentParser().parse_args()", needs=("3.12",)),
    in_lib("new-method-found-by-hasattr", True, "hasattr(lib.Box(), 'shout')", BOX, NEW_METHOD),
    in_lib("new-method-meets-a-protocol", True, "isinstance(lib.Box(), lib.Loud)", SIZED + BOX, NEW_METHOD),
    in_lib("method-of-a-class-never-named", False, "lib.K", "K = 1\n" + BOX, ("return 3", "return 4")),
    in_lib("dataclass-default", True, "lib.Point().y", POINT, ("= 2", "= 3")),
    in_lib("dataclass-gains-post-init", True, "lib.Point().y", POINT,
           ("= 2\n", "= 2\n    def __post_init__(self):\n        self.y = 0\n")),
    in_lib("enum-gains-a-missing-hook", True, "level", LEVEL,
           ("= 2\n", "= 2\n    @classmethod\n    def _missing_(cls, value):\n        return cls.LOW\n"), setup=OR_NONE),
    in_lib("enum-gains-a-method", False, "lib.Level(1).name", LEVEL,
           ("= 2\n", "= 2\n    def shout(self):\n        return 0\n"), needs=("3.12",)),
    in_lib("override-of-a-library-base", True, "count.n", VISITOR, ("+= 1", "+= 2"), setup=VISITS),
    in_lib("new-override-of-a-library-base", True, "count.n", VISITOR,
           ("+= 1\n", "+= 1\n    def visit_Constant(self, node):\n        self.n += 5\n"), setup=VISITS),
    in_lib("registered-subclass", True, "lib.ALL[0]()()", PLUGINS + A, ("return 1", "return 5")),
    in_lib("listed-subclass", True, "lib.Base.__subclasses__()[0]()()", BASE + A, ("return 1", "return 5")),
    in_lib("single-dispatch", True, "lib.size('a')", DISPATCH, ("return 2", "return 5")),
    in_lib("single-dispatch-not-taken", False, "lib.size('a')", DISPATCH, ("return 1", "return 5"), needs=("3.12",)),
    swapped("subclasses-reordered", False, "lib.A()() - lib.B()()", BASE, A, B),
    swapped("registered-subclasses-reordered", True, "lib.ALL[0]()()", PLUGINS, A, B),
    swapped("listed-subclasses-reordered", True, "lib.Base.__subclasses__()[0]()()", BASE, A, B),
    swapped("subclass-moved-past-a-count", True, "lib.N", PLUGINS, A, "N = len(ALL)\n"),
    swapped("methods-reordered", False, "[lib.Plan().wash(), lib.Plan().dry()]", "class Plan:\n", WASH, DRY),
    swapped("methods-reordered-under-a-metaclass", True, "lib.Plan.steps", STEPS, WASH, DRY),
    swapped("methods-reordered-under-vars", True, "list(vars(lib.Plan))", "class Plan:\n", WASH, DRY),
]  # fmt: skip
