"""Jupyter notebooks, which count by their code cells alone."""

import re

import msgspec
from msgspec import Struct

from glass_cockpit.base.hashing import digest
from glass_cockpit.base.regex import regex
from glass_cockpit.source.canonical import canonical, parse

_MAGIC = regex(r"(?m)^([ \t]*)((?:\w+ *= *)?(?:!|%+\w+) *(.*))$")
# Tags that change what papermill and nbclient run.
_ACTIVE_TAGS = frozenset({"parameters", "skip-execution", "raises-exception"})


class _Metadata(Struct, frozen=True):
    tags: tuple[str, ...] = ()


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: _Metadata = _Metadata()

    @property
    def code(self) -> str:
        return "".join(self.source)


class _Notebook(Struct):
    cells: list[_Cell]


def notebook_fingerprint(content: bytes) -> str:
    if (cells := _code_cells(content)) is None:
        return digest(content)
    parts = [(_fingerprint(cell.code), sorted(_ACTIVE_TAGS.intersection(cell.metadata.tags))) for cell in cells]
    return digest(ascii([(code, tags) for code, tags in parts if code or tags]).encode())


def notebook_source(content: bytes) -> bytes:
    """The cells as one Python file. A magic may hold code, so what follows its name is kept if it is Python."""
    cells = [cell.code for cell in _code_cells(content) or []]
    return "\n".join(code if parse(code) else _MAGIC.sub(_code_in_magic, code) for code in cells).encode()


def written_text(content: bytes) -> bytes:
    """What a person typed in a notebook, without what running it added."""
    cells = _cells(content)
    return content if cells is None else "\n".join(f"{cell.cell_type}\n{cell.code}" for cell in cells).encode()


def _cells(content: bytes) -> list[_Cell] | None:
    """None if this is no notebook."""
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=_Notebook).cells
    except ValueError, RecursionError:
        return None


def _code_cells(content: bytes) -> list[_Cell] | None:
    cells = _cells(content)
    return None if cells is None else [cell for cell in cells if cell.cell_type == "code"]


def _fingerprint(code: str) -> str:
    """A cell magic, such as `%%bash` or `%%writefile`, takes the rest of its cell as text."""
    tree = parse(code)
    if not tree and not re.search(r"(?m)^\s*%%", code):
        tree = parse(_MAGIC.sub(lambda magic: f"{magic[1]}__magic__({magic[2]!r})", code))
    return code if not tree else canonical(tree) if tree.body else ""


def _code_in_magic(magic: re.Match[str]) -> str:
    return magic[1] + (magic[3] if magic[3] and parse(magic[3]) else "pass")
