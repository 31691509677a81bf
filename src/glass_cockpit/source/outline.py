"""What is kept of a parsed Python file: a fingerprint for each part, and what each part mentions."""

from typing import Literal, NamedTuple

from msgspec import Struct

Reflection = Literal[
    "own",  # gets at its own module's definitions without naming them
    "imports",  # at those and its imports'
    "modules",  # at any module
    "attributes",  # at any attribute of an object
    "subclasses",  # at the classes that extend one
    "order",  # goes through definitions in the order that they were made
    "tracing",  # sets a callback, inside which Python reports no calls
]


class Import(NamedTuple):
    module: str
    level: int
    names: tuple[str, ...]


class Mentions(Struct, omit_defaults=True):
    """What a piece of code refers to."""

    used: set[str] = set()
    """Names that it could call."""
    named: set[str] = set()
    """Names that must exist, though nothing here calls them: imports, bases, `__all__`."""
    passed: set[str] = set()
    """Imported names that it hands on as values. If one is a module, anything in it may be called.
    `x/x` is the `x` of `from x import x`, which is a module only inside a package `x`."""
    imports: list[Import] = []
    reflection: set[Reflection] = set()
    strings: set[str] = set()
    """Text that could be a path, with `*` for the parts that are computed."""
    import_folders: set[str] = set()
    """The same, where it is put straight on `sys.path`. That is no way to read data."""
    keys: set[str] = set()
    """Strings that it could look up, as opposed to store under."""
    fetched: set[str] = set()
    """Keys that it takes from data just loaded, before it stores to them.
    `*` if it goes through all, and `+` if it adds to a value under a computed key."""
    held: dict[str, set[str]] = {}
    """For each variable that a module's or class's own code assigns, the names in its value."""


class Function(Struct, omit_defaults=True):
    """A function or method, with whatever is nested in it."""

    name: str
    owner: str
    first_line: int
    last_line: int
    body: str
    signature: str
    mentions: Mentions
    decorated: bool = False
    place: str = ""
    """The fingerprint of as much of its position as can matter."""


class Class(Struct, omit_defaults=True):
    name: str
    bases: list[str]
    registered: bool = False
    """A decorator or a metaclass has seen it."""


class Outline(Struct, omit_defaults=True):
    frame: str
    """The fingerprint of what runs on import: all but the functions that merely get defined."""
    mentions: Mentions
    functions: dict[str, Function] = {}
    """By qualified name, in order. A second definition of one name is `name#2`."""
    classes: list[Class] = []
    aliases: list[tuple[str, str]] = []
    parsed: bool = True
    lends_modules: bool = False
    """It does more with what `import_module` returns than take attributes by name."""

    def all_mentions(self) -> list[Mentions]:
        return [self.mentions, *(function.mentions for function in self.functions.values())]
