"""The segments of `architecture.md`, and the paths that it names."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple
lazy from fnmatch import fnmatchcase

from glass_cockpit.sessions.names import clean_path, is_outside
from glass_cockpit.sessions.pages import cells, heading_level, is_rule, prose_lines
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.tree import Tree

_PATH_WORDS = ("path", "file", "folder", "director", "where", "location")
_FILE_TYPES = (
    "c cc cpp cs css go h html ipynb java js json jsx kt md php py r rb rs sh sql swift toml ts tsx txt yaml yml"
)


class Mention(NamedTuple):
    segment: str
    """The id of the segment that it stands in, if any."""
    line: int
    paths: list[str]


def mentions(record: Record) -> Iterator[Mention]:
    """A segment is a table's row, a list's item or a heading that starts with an id."""
    lines = list(prose_lines(record.tree.text(f"{record.home}/architecture.md")))
    heading, columns = "", list[int]()
    for (number, line), (_, below) in zip(lines, [*lines[1:], (0, "")], strict=False):
        own = _segment_id(line)
        heading = own if heading_level(line) else heading
        if "|" in below and is_rule(below):
            columns = [at for at, cell in enumerate(cells(line.lower())) if any(word in cell for word in _PATH_WORDS)]
        elif columns and "|" in line:
            listed = [cell for at, cell in enumerate(cells(line)) if at in columns]
            yield Mention(own or heading, number, [path for cell in listed for path in _in_cell(cell)])
        else:
            columns = []
            quoted = [word for word in line.split("`")[1::2] if _is_path(word, bare=bool(own or heading))]
            yield Mention(own or heading, number, quoted)


def _segment_id(line: str) -> str:
    first = "".join(line.lstrip("#|-+*_`[ ").replace("|", " ").split()[:1]).rstrip("*_`]:.)")
    letters = first.rstrip("0123456789")
    return first if letters != first and letters.isalpha() and letters.isupper() and len(letters) < 4 else ""


def _in_cell(cell: str) -> list[str]:
    if "`" in cell:
        return [word for word in cell.split("`")[1::2] if "<" not in word and not word.endswith("()")]
    words = cell.replace("<br>", " ").replace(",", " ").replace(";", " ").split()
    return [word for word in words if _is_path(word, bare=True)]


def _is_path(word: str, bare: bool) -> bool:
    """Code is in backticks too. A `bare` file name counts only in a segment: in prose it may lie in any folder."""
    if any(sign in word for sign in (" ", "<", "=", "://", "](", "()")) or word.startswith(("@", "$", "-")):
        return False
    name, _, kind = word.partition(":")[0].rpartition(".")
    return ("/" in word and word.lower() != "n/a") or (bare and bool(name) and kind.lower() in _FILE_TYPES.split())


def is_gone(record: Record, written: str) -> bool:
    """A route or a path outside the project is not ours to judge."""
    path = clean_path(written.partition(":")[0].partition("#")[0])
    if is_outside(clean_path(written)) or "://" in written:
        return False
    return not (_is_there(record.tree, path) or record.tree.exists(f"{record.home}/{path}"))


def _is_there(tree: Tree, path: str) -> bool:
    """A pattern needs a match for its first wild part."""
    if tree.exists(path):
        return True
    if not (wild := re.search(r"[^/]*(?:[*?{…]|\.\.\.)[^/]*", path)):
        return False

    pattern = re.sub(r"\{.*|…|\.\.\.", "*", wild[0])
    return any(fnmatchcase(name, pattern) for name in tree.listing(os.path.normpath(path[: wild.start()])))
