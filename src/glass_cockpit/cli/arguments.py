"""Command-line arguments and help, built from the table of operations."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from glass_cockpit import __version__
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import nearest
from glass_cockpit.operations.definition import Operation, Parameter
from glass_cockpit.operations.table import OPERATIONS

COMMON_OPTIONS = {
    "--repo PATH": "The project's folder. By default COCKPIT_REPO, else the nearest above.",
    "--agent NAME": "Act as this agent. By default COCKPIT_AGENT, else the client's markers.",
    "--json": "Answer in JSON, refusals included.",
}
_TAKES_A_VALUE = ("--repo", "--agent", "--input", "--on", "--sbatch")


class Call(NamedTuple):
    operation: Operation
    arguments: dict[str, Any]
    repo: str | None
    agent: str | None


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """A fixed width: asking the terminal imports shutil, for every command."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30, width=100)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CockpitError("usage", f"{message}. Nothing was changed.", f"{self.prog} --help")


def parse_arguments(words: Sequence[str]) -> Call:
    before, rest = _split(words)
    if "--version" in before:
        _say(f"cockpit {__version__}")
    if not rest or rest == ["help"]:
        _say(overview(), 0 if rest or {"-h", "--help"} & {*before} else 2)
    name, after = _command([*rest[1:], "--help"] if rest[0] == "help" else rest)
    own, command = _split(after) if name == "run" else (after, [])
    arguments = vars(_parsed(OPERATIONS[name], [*before, *own, *(["CMD"] if command else [])]))
    arguments |= {"command": command} if command else {}
    repo, agent, _ = (arguments.pop(option) for option in ("repo", "agent", "json"))
    return Call(OPERATIONS[name], {key: value for key, value in arguments.items() if value is not None}, repo, agent)


def _parsed(operation: Operation, words: list[str]) -> argparse.Namespace:
    """A list of words may go on after an option, as in `report TEXT --why TEXT FILE`."""
    parser = parser_for(operation)
    has_list = any(p.is_positional and p.is_list and not p.is_required for p in operation.parameters())
    return parser.parse_intermixed_args(words) if has_list and "--" not in words else parser.parse_args(words)


def _command(words: Sequence[str]) -> tuple[str, list[str]]:
    """The operation that the first words name, and the other words. Options may stand between those of a name."""
    name, after = words[0], list(words[1:])
    while members := [known for known in OPERATIONS if known.startswith(f"{name} ")]:
        options, rest = _split(after)
        if rest and any(f"{known} ".startswith(f"{name} {rest[0]} ") for known in members):
            name, after = f"{name} {rest[0]}", [*options, *rest[1:]]
        elif name in OPERATIONS:
            break
        elif {"-h", "--help"} & {*after}:
            _say("\n".join(_listed(members)))
        else:
            said = f"{name} {rest[0]!r} is not a command." if rest else f"`cockpit {name}` needs another word."
            raise CockpitError("usage", said, ", or ".join(f"cockpit {known}" for known in members))
    if name not in OPERATIONS:
        near = nearest(name, OPERATIONS, 1)
        raise CockpitError("usage", f"{name!r} is not a command.", f"cockpit {near[0] if near else '--help'}")
    return name, after


def wants_json(words: Sequence[str]) -> bool:
    """Known before parsing, since a usage error is reported in JSON too. A recorded command's flags are its own."""
    before, rest = _split(words)
    after = _split(rest[1:])[0] if rest[:1] == ["run"] else rest[: rest.index("--") if "--" in rest else None]
    return "--json" in [*before, *after]


def _split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The leading options, and what follows them or a `--`."""
    place = 0
    while place < len(words) and words[place].startswith("-"):
        if words[place] == "--":
            return list(words[:place]), list(words[place + 1 :])
        place += 2 if words[place] in _TAKES_A_VALUE else 1
    return list(words[:place]), list(words[place:])


def parser_for(operation: Operation) -> argparse.ArgumentParser:
    parser = _Parser(
        f"cockpit {operation.name}", description=operation.description, formatter_class=_Formatter, allow_abbrev=False
    )
    for parameter in operation.parameters():
        parser.add_argument(parameter.name if parameter.is_positional else flag(parameter), **_options(parameter))
    for usage, meaning in COMMON_OPTIONS.items():
        option, _, placeholder = usage.partition(" ")
        kind: dict[str, Any] = {"metavar": placeholder} if placeholder else {"action": "store_true"}
        parser.add_argument(option, help=meaning, **kind)
    return parser


def flag(parameter: Parameter) -> str:
    return "--" + (parameter.doc.flag or parameter.public_name).replace("_", "-")


def placeholder(parameter: Parameter) -> str:
    return parameter.doc.placeholder or "|".join(parameter.choices) or parameter.public_name.upper()


def _options(parameter: Parameter) -> dict[str, Any]:
    options: dict[str, Any] = {"help": parameter.doc.help.replace("%", "%%")}
    options |= {} if parameter.is_positional else {"dest": parameter.name}
    if parameter.kind is bool:
        return options | {"action": "store_true"}
    # argparse cannot wrap a usage line whose placeholder has brackets.
    name = placeholder(parameter)
    kind = partial(_structured, parameter) if parameter.is_structured else parameter.kind
    options |= {"type": kind, "metavar": name.replace("[RUN:]", "").replace("[", "").replace("]", "")}
    options |= {"choices": parameter.choices} if parameter.choices else {}
    if not parameter.is_positional:
        return options | {"required": parameter.is_required, "action": "append" if parameter.is_list else "store"}
    return options if parameter.is_required else options | {"nargs": "*" if parameter.is_list else "?"}


def _structured(parameter: Parameter, typed: str) -> object:
    from glass_cockpit.cli.structured import read_structured

    return read_structured(parameter, typed)


def overview() -> str:
    commands = _listed(list(OPERATIONS))
    options = [f"  {usage:<14}{meaning}" for usage, meaning in COMMON_OPTIONS.items()]
    ending = "`cockpit COMMAND --help` has the details. To see it work: cockpit demo"
    return "\n".join(
        ["usage: cockpit COMMAND [ARGUMENTS]", "", *commands, "", "Every command takes:", *options, "", ending]
    )


def _listed(names: Sequence[str]) -> list[str]:
    width = max(map(len, names)) + 2
    return [f"  {name:<{width}}{OPERATIONS[name].summary}" for name in names]


def _say(text: str, status: int = 0) -> NoReturn:
    print(text, file=sys.stderr if status else sys.stdout)
    sys.exit(status)
