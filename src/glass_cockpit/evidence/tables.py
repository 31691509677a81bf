"""CSV, as programs write it and as spreadsheets save it."""

import io
import re
from collections import Counter
from typing import NamedTuple
lazy import csv
lazy import unicodedata

from glass_cockpit.base.limits import CITED_FILE_BYTES

_DELIMITERS = ",;\t|"
_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:[-+]?(?:nan|inf|infinity))"
_COMMA_DECIMAL = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+),\d+(?:[eE][-+]?\d+)?"  # noqa: RUF001
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:[, '’]\d{3})+(?:\.\d+)?|[-+]?[1-9]\d{0,2}(?:\.\d{3}){2,}"  # noqa: RUF001
_EITHER_WAY = r"[-+]?[1-9]\d{0,2}([.,])\d{3}"


class Ambiguous(NamedTuple):
    """Stands where a value could not be read with certainty. Citing it is refused with the cause."""

    cause: str


Row = tuple[int, list[str]]


def read_table(text: str) -> list[dict[str, object] | Ambiguous]:
    """Rows by header. Raises csv.Error."""
    csv.field_size_limit(CITED_FILE_BYTES)
    delimiter = declared[1] if (declared := re.match(r'"?sep=(.)"?\r?\n', text)) else ""
    text = "\n" + text[declared.end() :] if declared else text
    delimiter = delimiter or max(_DELIMITERS, key=lambda candidate: _fit(_rows(text[:65536], candidate)))
    rows = _rows(text, delimiter)
    if (start := _header_place(rows)) is None:
        rows, start = _rows(text, "\x1f"), 0
    if not rows:
        return []
    header, body = rows[start][1], rows[start + 1 :]
    mark = _decimal_mark([cell for _, cells in body[:1000] for cell in cells], delimiter)
    twice = {name for name, times in Counter(header).items() if times > 1 and name}
    return [_record(header, twice, row, mark) for row in body]


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row[1])]


def _header_place(rows: list[Row]) -> int | None:
    """The first row that is no title and is about as wide as the table. None for a single column."""
    widths = Counter(len(cells) for _, cells in rows[:1000] if len(cells) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    for place, (_, cells) in enumerate(rows[:20] if usual else []):
        named = [cell for cell in cells if cell]
        is_title = not any(cells[1:]) and place + 1 < len(rows) and any(rows[place + 1][1][1:])
        if len(cells) >= usual - (place == 0 and len(named) > 1 and _has_number(rows[1:2])) and not is_title:
            return None if place and all(re.fullmatch(_PLAIN, cell) for cell in named) else place
    return None


def _has_number(rows: list[Row]) -> bool:
    return any(re.fullmatch(_PLAIN, cell) for _, cells in rows for cell in cells)


def _fit(rows: list[Row]) -> tuple[int, int]:
    if (start := _header_place(rows)) is None:
        return 0, 0
    width = len(rows[start][1])
    return sum(len(cells) == width for _, cells in rows[start:]), width


def _decimal_mark(cells: list[str], delimiter: str) -> str:
    """`.` or `,` where the file's other numbers settle it, else empty."""
    clear = [cell for cell in map(_bare, cells) if not re.fullmatch(_EITHER_WAY, cell)]
    comma = any(re.fullmatch(_COMMA_DECIMAL, cell) for cell in clear)
    point = any("." in cell and re.fullmatch(_PLAIN, cell) for cell in clear)
    if comma != point:
        return "," if comma else "."
    return "" if comma or delimiter == ";" else "?"


def _record(header: list[str], twice: set[str], row: Row, mark: str) -> dict[str, object] | Ambiguous:
    line, cells = row
    if any(cells[len(header) :]):
        return Ambiguous(
            f"line {line} has {len(cells)} cells under {len(header)} column names; quote cells with commas"
        )
    record = {name: _value(cell, line, mark) for name, cell in zip(header, cells, strict=False) if name}
    return record | {name: Ambiguous(f"two columns are named {name!r}; rename one") for name in twice}


def _bare(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").removesuffix("%").strip()


def _value(cell: str, line: int, mark: str) -> object:
    if "\ufffd" in cell:
        return Ambiguous(f"line {line} is not UTF-8; save the file as CSV UTF-8")
    number = cell if cell.isascii() and not cell.endswith("%") else _bare(cell)
    if either := re.fullmatch(_EITHER_WAY, number):
        if not mark or (mark == "?" and either[1] == ","):
            return Ambiguous(f"{cell!r} on line {line} could be a decimal or thousands; write it without grouping")
        number = number.replace(",", ".") if either[1] == mark.replace("?", ".") else number.replace(either[1], "")
    elif re.fullmatch(_GROUPED, number):
        number = re.sub(r"[^-\d.]" if number.count(".") < 2 else r"[^-\d]", "", number)
    elif re.fullmatch(_COMMA_DECIMAL, number):
        number = re.sub(r"[^-+\d,eE]", "", number).replace(",", ".")
    if not re.fullmatch(_PLAIN, number) or len(number) > 400:
        return {"true": True, "false": False}.get(cell.lower(), cell)
    if cell.endswith("%"):
        return float(f"{number}e-2") if re.fullmatch(r"[-+\d.]+", number) else float(number) / 100
    return int(number) if number.lstrip("+-").isdigit() else float(number)
