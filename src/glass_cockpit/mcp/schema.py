"""A tool's arguments: their schema, in the subset that every client accepts, and checking a call against it."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import msgspec.inspect as described

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import nearest
from glass_cockpit.mcp.tools import Tool
from glass_cockpit.operations.definition import Doc, Parameter
from glass_cockpit.operations.table import OPERATIONS

_SIMPLE = {
    described.StrType: "string",
    described.IntType: "integer",
    described.FloatType: "number",
    described.BoolType: "boolean",
    described.DictType: "object",
}


def _optional(name: str, kind: type = str, help: str = "") -> Parameter:
    return Parameter(name, Doc(help), kind, False, (), False, False, None)


# The server acts on these itself.
_PAGE = _optional("page", int)
_OWN = {
    "cockpit_overview": [_optional("repo", help="Move this server to another worktree: its path.")],
    "cockpit_run": [_optional("command"), _optional("id", help="A run to poll, in place of command.")],
}


def _parameters(tool: Tool, action: str) -> dict[str, Parameter]:
    found = [p for p in OPERATIONS[tool.actions[action]].parameters() if p.name not in tool.hidden]
    return {p.public_name: p for p in [*found, *_OWN.get(tool.name, ()), *([_PAGE] if tool.paged else [])]}


def _type(parameter: Parameter) -> Any:
    item: Any = Literal[parameter.choices] if parameter.choices else parameter.kind
    return list[item] if parameter.is_list and not parameter.doc.once else item


def input_schema(tool: Tool) -> dict[str, Any]:
    parameters = {name: p for action in tool.actions for name, p in _parameters(tool, action).items()}
    properties = {name: _schema(described.type_info(_type(p))) for name, p in parameters.items()}
    for name, parameter in parameters.items():
        if name in tool.explained or (parameter in _OWN.get(tool.name, ()) and parameter.doc.help):
            properties[name]["description"] = _description(parameter.doc)
    if "" in tool.actions:
        return _object(properties, [name for name, parameter in parameters.items() if parameter.is_required])
    return _object(
        {"action": {"type": "string", "enum": list(tool.actions)}, **properties},
        [] if tool.infers_action else ["action"],
    )


def _description(doc: Doc) -> str:
    """A placeholder is worth its bytes only where it shows a syntax."""
    return f"{doc.placeholder}. {doc.help}" if {"[", "'"} & {*doc.placeholder} else doc.help


def _object(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _schema(kind: described.Type) -> dict[str, Any]:
    match kind:
        case described.LiteralType():
            return {"type": "string", "enum": list(kind.values)}
        case described.ListType() | described.VarTupleType():
            return {"type": "array", "items": _schema(kind.item_type)}
        case described.StructType():
            fields = {field.name: _schema(field.type) for field in kind.fields}
            return _object(fields, [field.name for field in kind.fields if field.required])
    return {"type": _SIMPLE[type(kind)]}


def read_call(tool: Tool, sent: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The operation, and its arguments. Some models send null for what they mean to leave out."""
    given = {name: value for name, value in sent.items() if value is not None}
    action = "" if "" in tool.actions else given.pop("action", None)
    if action is None and tool.infers_action:
        fitting = (name for name in tool.actions if given.keys() <= _parameters(tool, name).keys())
        action = next(fitting, next(iter(tool.actions)))
    if not isinstance(action, str) or action not in tool.actions:
        raise _wrong("action is missing or unknown", f"Give action: {', '.join(tool.actions)}.")
    parameters = _parameters(tool, action)
    takes = f"{' '.join(filter(None, [tool.name, action]))} takes: {', '.join(parameters) or 'nothing'}."
    if unknown := [name for name in given if name not in parameters]:
        near = "".join(f"Did you mean {name}? " for name in nearest(unknown[0], parameters, 1))
        raise _wrong(f"{unknown[0][:100]!r} is not an argument", near + takes)
    if missing := [p for name, p in parameters.items() if p.is_required and name not in given]:
        raise _wrong(f"{missing[0].public_name} is missing", f"Give {missing[0].public_name}: {missing[0].doc.help}")
    return tool.actions[action], {
        parameters[name].name: _value(parameters[name], value) for name, value in given.items()
    }


def _value(parameter: Parameter, sent: object) -> object:
    try:
        value = msgspec.convert(sent, _type(parameter))
    except msgspec.ValidationError as error:
        schema = msgspec.json.encode(_schema(described.type_info(_type(parameter)))).decode()
        raise _wrong(
            f"{parameter.public_name} is wrong: {error}", f"Give it as {schema}. {parameter.doc.help}"
        ) from None
    if any(isinstance(item, str) and "\0" in item for item in (sent if isinstance(sent, list) else [sent])):
        raise _wrong(f"{parameter.public_name} holds a NUL character", "Leave it out.")
    return [value] if parameter.doc.once else value


def _wrong(cause: str, fix: str) -> CockpitError:
    return CockpitError("usage", f"{cause}. Nothing was changed.", fix.strip())
