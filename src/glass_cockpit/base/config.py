"""`.cockpit/config.toml`, the project's settings."""

import os
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple
lazy import tomllib

from glass_cockpit.base.checkout import FOLDER
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.findings import Level
from glass_cockpit.base.limits import CONFIG_BYTES
from glass_cockpit.base.text import nearest

CONFIG_FILE = f"{FOLDER}/config.toml"
PARTS = ("sessions", "evidence")
_LEVELS = ("off", "warn", "fail")
_KEYS = ("parts", "ignore", "rules", "handoff", "handoff.stale_after_minutes")
# The settings as `init` leaves them. Importing a TOML parser to read these would add a sixth to `status`.
_UNTOUCHED: dict[tuple[bytes, ...], tuple[str, ...]] = {
    (f"parts = {list(parts)}".replace("'", '"').encode(), b"ignore = []", b"[rules]"): parts
    for parts in (PARTS, PARTS[:1], PARTS[1:])
}


class Config(NamedTuple):
    parts: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    stale_after_minutes: float = 30
    rules: Mapping[str, Level] = {}
    other_keys: tuple[str, ...] = ()

    def misspellings(self, rule_names: Collection[str]) -> list[tuple[str, list[str]]]:
        """Keys that mean nothing to this release, each with the nearest that do."""
        keys = [(key, nearest(key, _KEYS, 1)) for key in self.other_keys]
        return keys + [(f"rules.{key}", nearest(key, rule_names, 1)) for key in self.rules if key not in rule_names]


def read_config(root: str) -> Config:
    if not os.path.exists(path := os.path.join(root, CONFIG_FILE)):
        return Config()
    return parse_config(read_bytes(path, CONFIG_BYTES + 1))


def parse_config(content: bytes) -> Config:
    settings = [line for line in content.split(b"\n") if line[:1] not in (b"", b"#")]
    if parts := _UNTOUCHED.get(tuple(settings)):
        return Config(parts)

    if len(content) > CONFIG_BYTES:
        raise _invalid("it is larger than 4 MB")
    try:
        return _validated(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise _invalid("it is not saved as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _invalid(str(error)) from None


def _validated(table: dict[str, Any]) -> Config:
    parts, ignore = _strings(table, "parts"), _strings(table, "ignore")
    rules: dict[str, Any] = {name: str(level).lower() for name, level in _table(table, "rules").items()}
    handoff = _table(table, "handoff")
    minutes = handoff.get("stale_after_minutes", 30)
    if wrong := [part for part in parts if part not in PARTS]:
        raise _invalid(f'parts has {wrong[0]!r}; the parts are "sessions" and "evidence"')
    if wrong := [name for name, level in rules.items() if level not in _LEVELS]:
        raise _invalid(f'rules.{wrong[0]} must be "off", "warn" or "fail"')
    if type(minutes) not in (int, float) or not minutes > 0:
        raise _invalid("handoff.stale_after_minutes must be a number above 0")
    keys = [*table, *(f"handoff.{key}" for key in handoff)]
    return Config(parts, ignore, minutes, rules, tuple(key for key in keys if key not in _KEYS))


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise _invalid(f'{key} must be a list of strings, as in {key} = ["..."]')
    return tuple(value)


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(value := table.get(key, {}), dict):
        raise _invalid(f"{key} must be a table, under a line [{key}]")
    return value


def _invalid(cause: str) -> CockpitError:
    return CockpitError("config-invalid", f"{CONFIG_FILE} cannot be used: {cause}.", f"Correct {CONFIG_FILE}.")
