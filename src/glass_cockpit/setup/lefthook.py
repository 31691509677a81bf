"""A command in lefthook's settings. lefthook rewrites git's hooks as it likes, so nothing lasts in those."""

import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

import yaml

from glass_cockpit.base.text import printable
from glass_cockpit.setup.blocks import Block
from glass_cockpit.setup.draft import Unsafe
from glass_cockpit.setup.hook_scripts import guarded_call

LEFTHOOK_FILES = [
    f"{stem}.{suffix}"
    for suffix in ("yml", "yaml", "toml", "json", "jsonc")
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
]


@dataclass(frozen=True)
class LefthookCommand(Block):
    hook: str = ""

    def add(self, text: str) -> str:
        if self.is_in(text):
            return super().add(text)
        if not self.path.endswith((".yml", ".yaml")):
            if f"cockpit hook {self.hook}" in text:
                return text
            raise Unsafe("is not YAML")
        expected = _merged(_settings(text), _settings(self.by_hand()))
        if _settings(added := super().add(text)) != expected:
            raise Unsafe("is laid out in a way that the edit would change")
        return added

    def by_hand(self) -> str:
        return _nested(self.snippet(), self._keys)

    @property
    def _keys(self) -> list[str]:
        return [self.hook, "commands"]

    def _place(self, text: str) -> str:
        """Straight under the deepest of its keys that is there, else at the end."""
        lines = (text if text.endswith("\n") else f"{text}\n").split("\n")
        node, missing, line, column = yaml.compose(text, yaml.BaseLoader), self._keys, len(lines) - 1, 0
        while missing and (member := next((pair for pair in _members(node) if pair[0].value == missing[0]), None)):
            (key, node), missing = member, missing[1:]
            line = key.start_mark.line + 1
            column = _members(node)[0][0].start_mark.column if _members(node) else key.start_mark.column + 2
        block = textwrap.indent(_nested(self.snippet(), missing), " " * column)
        return "\n".join([*lines[:line], block.removesuffix("\n"), *lines[line:]])

    def _added_lines(self, found: re.Match[str]) -> str:
        if super()._added_lines(found):
            raise Unsafe("was edited between Cockpit's markers")
        return ""

    def _close_gap(self, before: str, after: str) -> str:
        """A key goes too, once nothing hangs from it."""
        following = re.search(r"^( *)[^\s#]", after, re.MULTILINE)
        for key in reversed(self._keys):
            last = re.search(rf"^( *){key}:\r?\n\Z", before, re.MULTILINE)
            if last and not (following and len(following[1]) > len(last[1])):
                before = before[: last.start()]
        return before + after


def lefthook_command(path: str, hook: str, folder: str) -> LefthookCommand:
    name = "cockpit" if folder == "." else json.dumps(f"cockpit {folder}")
    call = guarded_call(hook, folder, "'{1}' '{2}' " if hook == "pre-push" else "")
    setting = "use_stdin: true" if hook == "pre-push" else "priority: 1"
    return LefthookCommand(path, f"{name}:\n  {setting}\n  run: |\n    {call}\n", f"{hook} {printable(folder)}", hook)


def _nested(body: str, keys: list[str]) -> str:
    for key in reversed(keys):
        body = f"{key}:\n{textwrap.indent(body, '  ')}"
    return body


def _members(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


def _settings(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError, RecursionError:
        raise Unsafe("is not YAML that a command can be added to") from None


def _merged(settings: Any, ours: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(ours, dict)):
        return settings or ours
    return settings | {key: _merged(settings.get(key), value) for key, value in ours.items()}
