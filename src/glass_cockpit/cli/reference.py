"""The manual's reference page, from the tables of operations and rules. `make docs` writes it."""

from collections.abc import Iterator

from glass_cockpit.cli.parser import COMMON_OPTIONS, flag, placeholder
from glass_cockpit.mcp.tools import TOOLS, Tool
from glass_cockpit.operations.definition import Operation, Parameter
from glass_cockpit.operations.table import OPERATIONS
from glass_cockpit.project.checking import all_rules


def reference_page() -> str:
    lines = ["# Commands and rules", "", "<!-- `make docs` writes this page from the code. -->", ""]
    lines += ["Every command takes these options. [Conventions](conventions.md) has exit statuses and settings.", ""]
    lines += _table(["Option", "Meaning"], [[f"`{usage}`", meaning] for usage, meaning in COMMON_OPTIONS.items()])
    for operation in OPERATIONS.values():
        lines += _section(operation)
    lines += ["## MCP tools", "", *_table(["Tool", "Commands"], [_tool_row(tool) for tool in TOOLS.values()])]
    lines += ["## Rules", ""]
    lines += _table(["Rule", "Status", "When", "Fix"], [[f"`{r.name}`", r.status, r.when, r.fix] for r in all_rules()])
    return "\n".join(lines)


def _tool_row(tool: Tool) -> list[str]:
    commands = [
        f"`{name}`" + (f" (action `{action}`)" if action not in ("", name) else "")
        for action, name in tool.actions.items()
    ]
    return [f"`{tool.name}`", ", ".join(commands)]


def _section(operation: Operation) -> Iterator[str]:
    parameters = operation.parameters()
    last = [parameter for parameter in parameters if parameter.is_positional and parameter.is_list]
    usage = [_in_usage(parameter) for parameter in [*(p for p in parameters if p not in last), *last]]
    yield from [f"## {operation.name}", "", f"    {' '.join(['cockpit', operation.name, *usage])}", ""]
    yield from [operation.description, ""]
    if parameters:
        yield from _table(["Argument", "Meaning"], [[f"`{_spelled(p)}`", p.doc.help] for p in parameters])


def _spelled(parameter: Parameter) -> str:
    if parameter.is_positional:
        return placeholder(parameter)
    return flag(parameter) if parameter.kind is bool else f"{flag(parameter)} {placeholder(parameter)}"


def _in_usage(parameter: Parameter) -> str:
    spelled = _spelled(parameter) if parameter.is_required else f"[{_spelled(parameter)}]"
    return spelled + "..." * parameter.is_list


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    cells = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return [*(f"| {' | '.join(row)} |" for row in cells), ""]


if __name__ == "__main__":
    print(reference_page(), end="")
