"""Reading the YAML at the top of a prompt or a log. Every value is text, so `4.10` stays `4.10`."""

import re
from codecs import BOM_UTF8

from glass_cockpit.base.limits import MARKDOWN_BYTES
from glass_cockpit.base.regex import regex
lazy from glass_cockpit.sessions.frontmatter_yaml import entries

Fields = dict[str, list[str]]
"""By lower-case key. A single value is a list of one."""

BLOCK = regex(rb"((?:\xef\xbb\xbf)?\s*---[ \t]*\r?\n)(?:((?:.*+\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z))?")

# Nearly all frontmatter is lines of these forms. Importing YAML costs a third of a `status`, and running it on
# thousands of files costs more than all the rest, so it gets only the blocks in which the last group matches.
_WORD = r"\w[\w./-]*+"
_ENTRY = regex(
    rf"""(?:([a-z_][a-z0-9_-]*+):(?:
        [ ]++([\w<./~][^\n\t:#]*+(?::[^\s:#][^\n\t:#]*+)*+)
        |[ ]++("[^"\\\n]*"|'[^'\n]*')
        |([ ]++\[[ ]*(?:{_WORD}(?:,[ ]*|[ ]*(?=\])))*\]|[ ]*\n([ ]*)-[ ]{_WORD}(?:\n\5-[ ]{_WORD})*)
    )?)?[ ]*+(?:(?<!\S)\#.*)?\n|(.+)""",
    re.VERBOSE,
)


class Broken(Exception):
    """Why a file cannot be read, and where."""

    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.column = cause, line, column

    def describe(self, path: str) -> str:
        place = [f"{word} {number}" for word, number in (("line", self.line), ("column", self.column)) if number]
        return f"{', '.join([path, *place])}: {self.cause}"


def read_fields(content: bytes | OSError) -> Fields | None:
    """None if the file has no frontmatter."""
    if isinstance(content, OSError):
        raise Broken(f"it cannot be read: {content.strerror}")
    if len(content) > MARKDOWN_BYTES:
        raise Broken("it is larger than 4 MB")
    if not (block := BLOCK.match(content)):
        if b"\0" in content:
            raise Broken("it is not saved as UTF-8", 1, 1)
        if b"---\r" in content and b"\n" not in content:
            raise Broken("its lines end in CR alone, where LF or CRLF is needed", 1, 1)
        return None
    if block[2] is None:
        raise Broken("the frontmatter is never closed by a line of ---", block[1].count(b"\n"), 1)
    text = block[2].decode(errors="replace").replace("\r\n", "\n")
    if (fields := simple_fields(text)) is not None:
        return fields

    return {key: entry.values for key, entry in entries(text, block[1].count(b"\n")).items()}


def simple_fields(text: str) -> Fields | None:
    """None if it takes YAML to tell."""
    # YAML ends a line at more characters than LF.
    if not text.replace("\n", "").isprintable():
        return None
    fields: Fields = {}
    for key, plain, quoted, listed, _, other in _ENTRY.findall(text):
        if other or key in fields:
            return None
        if listed:
            fields[key] = re.findall(_WORD, listed)
        elif key:
            fields[key] = [plain.rstrip(" ") or quoted[1:-1]]
    return fields


def body(content: bytes) -> str:
    block = BLOCK.match(content)
    text = content[block.end() if block and block[2] is not None else 0 :]
    return text.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def conflict_line(content: bytes) -> int | None:
    """Where a merge left its markers. Those in a code block are an example."""
    if b"<<<<<<<" not in content:
        return None
    fenced = False
    for number, line in enumerate(content.removeprefix(BOM_UTF8).split(b"\n"), 1):
        fenced ^= line.lstrip().startswith((b"```", b"~~~"))
        if not fenced and line.split()[:1] == [b"<<<<<<<"] and line.startswith(b"<"):
            return number
    return None
