"""Writing the fleet's YAML files. An edit changes the values that it is about, and no other byte."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import yaml

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import locked, read_bytes, write_atomically
from glass_cockpit.base.text import storable
from glass_cockpit.fleet.folder import private_folder
from glass_cockpit.fleet.yaml_files import Unreadable, parse_fields
from glass_cockpit.sessions.frontmatter import Broken
from glass_cockpit.sessions.frontmatter_yaml import entries, with_value

_BOM = "\ufeff"


@contextmanager
def writing(root: str) -> Iterator[None]:
    with locked(f"{private_folder(root, '.local')}/lock", 30):
        yield


def create_folder(root: str, folder: str, files: Mapping[str, str]) -> None:
    """All at once, since half a record would show as a broken one."""
    draft = f"{private_folder(root, '.local')}/draft-{os.urandom(8).hex()}"
    for name, text in files.items():
        write_atomically(f"{draft}/{name}", text.encode(), durable=False)
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    os.rename(draft, folder)


def as_yaml(data: object, flow: bool = False) -> str:
    return storable(yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10**6, default_flow_style=flow))


def set_fields(root: str, path: str, values: Mapping[str, str]) -> None:
    def change(text: str) -> str:
        for key, value in values.items():
            spelled = as_yaml([value], flow=True).strip()[1:-1]
            if entry := entries(text).get(key):
                text = with_value(text, entry, spelled)
            else:
                text = _with_lines(text, len(text), f"{key}: {spelled}\n")
        return text

    _edit(root, path, change, lambda before: {**before, **values}, as_yaml(dict(values)))


def add_item(root: str, path: str, key: str, item: Mapping[str, Any]) -> None:
    def change(text: str) -> str:
        if not (entry := entries(text).get(key)):
            return _with_lines(text, len(text), f"{key}:\n{block('  ')}")
        old = text[entry.start : entry.end]
        if old.startswith("-"):
            return _with_lines(text, entry.end - 1, block(text[text.rfind("\n", 0, entry.start) + 1 : entry.start]))
        if entry.values and old.endswith("]"):
            inline = as_yaml(dict(item), flow=True).strip()
            return f"{text[: entry.end - 1].rstrip(', ')}, {inline}{text[entry.end - 1 :]}"
        kept = text[: entry.start].rstrip(" ")
        return _with_lines(kept + text[entry.end :], len(kept), block("  "))

    def block(indent: str) -> str:
        return "".join(indent + line for line in as_yaml([dict(item)]).splitlines(keepends=True))

    added = parse_fields(as_yaml(dict(item)).encode())
    _edit(root, path, change, lambda before: {**before, key: [*(before.get(key) or []), added]}, as_yaml({key: [item]}))


def _with_lines(text: str, place: int, lines: str) -> str:
    """After the line that `place` is on, with the file's own line ends."""
    end = text.find("\n", place) + 1 or len(text)
    lines = lines if text[:end].endswith("\n") or not end else f"\n{lines}"
    return text[:end] + lines.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]


def _edit(
    root: str, path: str, change: Callable[[str], str], expected: Callable[[dict[str, Any]], object], wanted: str
) -> None:
    """The result is read back first, so a layout that the edit did not foresee is refused and not damaged."""
    path = os.path.realpath(path)
    old = read_bytes(path) if os.path.exists(path) else b""
    try:
        text = old.decode()
        new = (_BOM * text.startswith(_BOM) + change(text.removeprefix(_BOM))).encode()
        is_right = parse_fields(new) == expected(parse_fields(old))
    except Unreadable, Broken, UnicodeError:
        is_right = False
    if not is_right:
        message = f"{path} is laid out in a way that cannot be edited safely. It was not changed."
        raise Refused("file-not-editable", message, f"Put this in it yourself: {' '.join(wanted.split())}")
    write_atomically(path, new, scratch=private_folder(root, ".local"))
