"""One command's options and help, built from its operation."""

import argparse
from functools import partial
from typing import Any, NoReturn

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.operations.definition import Operation, Parameter
lazy from glass_cockpit.cli.structured import read_structured

COMMON_OPTIONS = {
    "--repo PATH": "The project's folder. By default COCKPIT_REPO, else the nearest above.",
    "--agent NAME": "Act as this agent. By default COCKPIT_AGENT, else the client's markers.",
    "--json": "Answer in JSON, refusals included.",
}


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """A fixed width: asking the terminal imports shutil, for every command."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30, width=100)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CockpitError("usage", f"{message}. Nothing was changed.", f"{self.prog} --help")


def parse_options(operation: Operation, words: list[str]) -> dict[str, Any]:
    """A list of words may go on after an option, as in `report TEXT --why TEXT FILE`."""
    parser = parser_for(operation)
    has_list = any(p.is_positional and p.is_list and not p.is_required for p in operation.parameters())
    parse = parser.parse_intermixed_args if has_list and "--" not in words else parser.parse_args
    return vars(parse(words))


def parser_for(operation: Operation) -> argparse.ArgumentParser:
    parser = _Parser(
        f"cockpit {operation.name}", description=operation.description, formatter_class=_Formatter, allow_abbrev=False
    )
    for parameter in operation.parameters():
        names = [parameter.name] if parameter.is_positional else filter(None, [flag(parameter), parameter.doc.short])
        parser.add_argument(*names, **_options(parameter))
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
    return read_structured(parameter, typed)
