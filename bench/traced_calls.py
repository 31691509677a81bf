"""Precision and recall of a graph's calls, against those that a project's tests really make.

    python bench/traced_calls.py FOLDER GRAPH.json...

FOLDER's tests must run under this Python's pytest. Each graph is in graphify's format, and all are judged alike.
"""

import ast
import json
import os
import sys
import threading
from functools import cache
from pathlib import Path
from types import CodeType, FrameType

Place = tuple[str, int]
"""A function, by its file and the line of its `def`. Line 0 is the code outside any function."""


@cache
def definitions(path: str) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    """Outermost first."""
    nodes = ast.walk(ast.parse(Path(path).read_bytes()))
    return [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)]


@cache
def around(path: str, line: int) -> Place:
    """The function whose body holds a line."""
    functions = [node for node in definitions(path) if not isinstance(node, ast.ClassDef)]
    holding = [node for node in functions if min(node.body[0].lineno, node.end_lineno) <= line <= node.end_lineno]
    return path, holding[-1].lineno if holding else 0


@cache
def defined_at(path: str, line: int) -> Place | None:
    """The function that starts at a line. For a class, its own `__init__`."""
    for node in definitions(path):
        if min(part.lineno for part in [node, *node.decorator_list]) <= line <= node.lineno:
            if not isinstance(node, ast.ClassDef):
                return path, node.lineno
            return next(((path, part.lineno) for part in node.body if getattr(part, "name", "") == "__init__"), None)
    return None


def trace() -> tuple[set[tuple[Place, Place]], set[tuple[str, int]]]:
    """The calls from one of the project's functions straight to another, and the lines that ran."""
    import pytest

    root, calls, lines = os.getcwd() + "/", set(), set()

    @cache
    def own(file: str) -> str:
        return file.removeprefix(root) if file.startswith(root) and file.endswith(".py") else ""

    def on_line(frame: FrameType, event: str, _: object) -> object:
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame: FrameType, event: str, _: object) -> object:
        code, caller = frame.f_code, frame.f_back
        if not own(code.co_filename):
            return None
        # A generator's frame is entered by whoever takes its items, so calls to generators are left out.
        if caller and own(caller.f_code.co_filename) and is_plain_function(code):
            calls.add((caller.f_code.co_filename, caller.f_lineno, code.co_filename, code.co_firstlineno))
        return on_line

    threading.settrace(on_call)
    sys.settrace(on_call)
    pytest.main(
        ["-q", "-p", "no:cacheprovider", "-o", "addopts=", "--no-header", "--tb=no", "-r", "N", "-m", "not stress"]
    )
    sys.settrace(None)
    pairs = {(around(own(a), line), defined_at(own(b), first)) for a, line, b, first in calls if line}
    return {pair for pair in pairs if pair[1]}, {(own(file), line) for file, line in lines}


def is_plain_function(code: CodeType) -> bool:
    return code.co_flags & 0x222 == 2 and not code.co_name.startswith("<")


@cache
def is_generator(place: Place) -> bool:
    path, line = place
    node = next(node for node in definitions(path) if node.lineno == line)
    return any(
        isinstance(part, ast.Yield | ast.YieldFrom) and around(path, part.lineno) == place for part in ast.walk(node)
    )


def claimed(graph: dict, lines: set[tuple[str, int]]) -> set[tuple[Place, Place]]:
    """A graph's calls whose call site ran. graphify calls a property's use a reference; that counts too."""
    nodes, found = {node["id"]: node for node in graph["nodes"]}, set()
    for link in graph["links"]:
        site, target = link.get("source_file") or "", nodes.get(link["target"], {})
        is_call = link["relation"] == "calls" or link.get("context") == "property_read"
        if is_call and site.endswith(".py") and (target.get("source_file") or "").endswith(".py"):
            line = int(link["source_location"][1:])
            callee = defined_at(target["source_file"], int(target["source_location"][1:]))
            if callee and (site, line) in lines and not is_generator(callee):
                found.add((around(site, line), callee))
    return found


def main(folder: str, *files: str) -> None:
    graphs = {file: json.loads(Path(file).read_bytes()) for file in files}
    os.chdir(folder)
    sys.path[:0] = [os.path.abspath("src"), os.getcwd()]
    real, lines = trace()
    print(f"{len(real):,} real calls\n| Graph | Calls | Precision | Recall | F1 |\n| --- | --- | --- | --- | --- |")
    for file, graph in graphs.items():
        right = len((said := claimed(graph, lines)) & real)
        figures = (right / len(said), right / len(real), 2 * right / (len(said) + len(real)))
        print(f"| {file} | {len(said):,} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])
