"""Jupyter notebooks, which count by their code cells alone."""

import re

import msgspec
from msgspec import Struct

from glass_cockpit.base.hashing import digest
from glass_cockpit.source.canonical import canonical, parse


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def code_cells(content: bytes) -> list[str] | None:
    """None if this is no notebook."""
    try:
        cells = msgspec.json.decode(content.decode("utf-8-sig"), type=_Notebook).cells
    except (ValueError, RecursionError):
        return None
    return [code for cell in cells if cell.cell_type == "code" and (code := "".join(cell.source)).strip()]


def notebook_fingerprint(content: bytes) -> str:
    if (cells := code_cells(content)) is None:
        return digest(content)
    trees = [(parse(cell), cell) for cell in cells]
    return digest(ascii([canonical(tree) if tree else cell for tree, cell in trees if not tree or tree.body]).encode())


def notebook_source(content: bytes) -> bytes:
    """The cells as one Python file. A magic may hold code, so what follows its name is kept."""
    code = "\n".join(code_cells(content) or [])
    return re.sub(r"(?m)^(\s*)%+\w+ *", r"\1", code).encode()
