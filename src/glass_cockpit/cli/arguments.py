"""Finding the operation that a command line names."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from glass_cockpit import __version__
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import nearest
from glass_cockpit.operations.definition import Operation
from glass_cockpit.operations.table import GROUPS, OPERATIONS
lazy from glass_cockpit.cli.parser import COMMON_OPTIONS, parse_options

_TAKES_A_VALUE = ("--repo", "--agent", "--input", "--on", "--sbatch", "--fleet")


class Call(NamedTuple):
    operation: Operation
    arguments: dict[str, Any]
    repo: str | None
    agent: str | None


def parse_arguments(words: Sequence[str]) -> Call:
    before, rest = _split(words)
    if {"--version", "-V"} & {*before}:
        _say(f"cockpit {__version__}")
    if not rest or rest == ["help"]:
        _say(overview(), 0 if rest or {"-h", "--help"} & {*before} else 2)
    name, after = _command([*rest[1:], "--help"] if rest[0] == "help" else rest)
    own, command = _split(after) if name == "run" else (after, [])
    # Most calls have no options, and argparse would be a tenth of their time.
    if not (before or own) and (command or not any(p.is_required for p in OPERATIONS[name].parameters())):
        return Call(OPERATIONS[name], {"command": command} if command else {}, None, None)

    arguments = parse_options(OPERATIONS[name], [*before, *own, *(["CMD"] if command else [])])
    arguments |= {"command": command} if command else {}
    repo, agent, _ = (arguments.pop(option) for option in ("repo", "agent", "json"))
    return Call(OPERATIONS[name], {key: value for key, value in arguments.items() if value is not None}, repo, agent)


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


def overview() -> str:
    commands = [line for title, group in GROUPS.items() for line in ("", f"{title}:", *_listed(list(group)))]
    options = [f"  {usage:<14}{meaning}" for usage, meaning in COMMON_OPTIONS.items()]
    ending = "`cockpit COMMAND --help` has the details. To see it work: cockpit demo"
    return "\n".join(
        ["usage: cockpit COMMAND [ARGUMENTS]", *commands, "", "Every command takes:", *options, "", ending]
    )


def _listed(names: Sequence[str]) -> list[str]:
    width = max(map(len, names)) + 2
    return [f"  {name:<{width}}{OPERATIONS[name].summary}" for name in names]


def _say(text: str, status: int = 0) -> NoReturn:
    print(text, file=sys.stderr if status else sys.stdout)
    sys.exit(status)
