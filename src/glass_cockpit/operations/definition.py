"""What an operation is: a typed function with a docstring, from which each surface builds its own form."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from glass_cockpit.base.text import Line
lazy from glass_cockpit.project.view import Project


class Doc(NamedTuple):
    """Describes a parameter, inside `Annotated`."""

    help: str
    placeholder: str = ""
    flag: str = ""
    """For a list, the name that one item has on the command line."""
    short: str = ""
    once: bool = False
    """A list only so that a repeated flag is seen and refused. Other surfaces take one item."""


class Reply(NamedTuple):
    data: dict[str, Any]
    lines: Sequence[Line] = ()
    """The answer, for a person."""
    notes: Sequence[Line] = ()
    """What goes beside the answer: on a terminal, to stderr."""
    exit_status: int = 0
    """Negative to end by that signal, as a recorded command did."""


class Parameter(NamedTuple):
    name: str
    doc: Doc
    kind: Any
    """`str`, `int`, `float`, `bool`, or a `dict` or record that the command line takes as JSON."""
    is_list: bool
    choices: tuple[str, ...]
    is_positional: bool
    is_required: bool
    default: object

    @property
    def is_structured(self) -> bool:
        return self.kind not in (str, int, float, bool)

    @property
    def public_name(self) -> str:
        return self.name.rstrip("_")


class Operation(NamedTuple):
    name: str
    target: str
    """`module:function`. The function takes the project, then positional and keyword-only parameters."""

    def load(self) -> Callable[..., Reply]:
        module, _, function = self.target.partition(":")
        loaded: Callable[..., Reply] = getattr(import_module(module), function)
        return loaded

    def call(self, project: Project, arguments: dict[str, Any]) -> Reply:
        try:
            return self.load()(project, **arguments)
        finally:
            project.close()

    @property
    def description(self) -> str:
        return "\n".join(line.strip() for line in (self.load().__doc__ or "").strip().splitlines())

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def parameters(self) -> list[Parameter]:
        """Read from the function itself: importing `inspect` would cost a fifth of a command's time."""
        function = self.load()
        code = function.__code__
        names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        positional = names[: code.co_argcount - 1]
        defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}
        return [_parameter(name, function.__annotations__[name], name in positional, defaults) for name in names]


def _parameter(name: str, annotation: Any, is_positional: bool, defaults: dict[str, Any]) -> Parameter:
    assert get_origin(annotation) is Annotated, f"{name} needs a Doc"
    kind, doc = get_args(annotation)
    if type(None) in get_args(kind) and get_origin(kind) is not dict:
        kind = get_args(kind)[0]
    if is_list := get_origin(kind) is Sequence:
        kind = get_args(kind)[0]
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    required = name not in defaults
    return Parameter(name, doc, str if choices else kind, is_list, choices, is_positional, required, defaults.get(name))
