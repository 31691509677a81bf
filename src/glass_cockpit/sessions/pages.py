"""What `status` quotes from the Markdown that people write."""

import re
from collections.abc import Iterator
from itertools import islice


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without code blocks and comments."""
    if "<!--" in text:
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text)
    fenced = False
    for number, line in enumerate(text.replace("\xa0", " ").splitlines(), 1):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not fenced:
            yield number, line.rstrip()


def is_rule(line: str) -> bool:
    """A line across the page, or under a table's header."""
    return not line.strip("-=*_|: ")


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def heading_level(line: str) -> int:
    """0 for any other line, such as one that starts with `#12`."""
    return len(line) - len(line.lstrip("#")) if line.startswith(("# ", "##")) else 0


def section(text: str, *titles: str) -> list[str]:
    """The lines under the first heading that holds one of these titles, whatever its dashes and other words."""
    lines = [line for _, line in prose_lines(text)]
    headings = [(place, level) for place, line in enumerate(lines) if (level := heading_level(line))]
    for title in titles:
        for place, level in headings:
            if f" {title} " in _words(lines[place]):
                end = next((later for later, depth in headings if later > place and depth <= max(level, 2)), None)
                return lines[place + 1 : end]
    return []


def _words(line: str) -> str:
    return f" {' '.join(''.join(letter if letter.isalnum() else ' ' for letter in line.lower()).split())} "


def opening(prompt: str, most: int) -> list[str]:
    lines = (line for _, line in prose_lines(prompt) if not is_rule(line) and line != ">")
    first = list(islice(lines, most))
    # A heading with nothing under it says nothing.
    return first[:-1] if first[1:] and heading_level(first[-1]) else first


def focus(now: str) -> str:
    lines = (line.strip() for line in section(now, "current focus", "focus"))
    return " ".join(line for line in lines if not is_rule(line) and not _is_placeholder(line))


def next_three(roadmap: str) -> list[str]:
    """The rows of a table or the items of a list, else the first lines."""
    lines = section(roadmap, "next 3", "next three", "now", "next")
    headers = {place - 1 for place, line in enumerate(lines) if "|" in line and is_rule(line)}
    lines = [line for place, line in enumerate(lines) if not is_rule(line) and place not in headers]
    items = [item for line in lines if (item := _item(line))] or lines
    return [item for item in items if not _is_placeholder(item)][:3]


def _is_placeholder(text: str) -> bool:
    return text.startswith("<") and text.endswith(">")


def _item(line: str) -> str:
    if line.startswith("|"):
        return " · ".join(cell for cell in cells(line) if cell and not cell.isdigit())
    # An indented line belongs to the item above.
    mark, _, rest = line.removeprefix(" ").partition(" ")
    return rest.strip() if mark in ("-", "*", "+") or (mark.endswith((".", ")")) and mark[:-1].isdigit()) else ""
