"""A run's exact arguments and variables. They may hold secrets, so they stay in `local/`."""

import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from glass_cockpit.base.checkout import Checkout, as_name
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.log.redaction import Redactor


class Invocation(Struct):
    command: list[str] = []
    variables: dict[str, str] = {}


def run_folder(checkout: Checkout, run: str) -> str:
    return f"{checkout.local}/runs/{run}"


def keep_invocation(checkout: Checkout, run: str, command: Sequence[str], variables: Mapping[str, str]) -> None:
    named = {as_name(name): as_name(value) for name, value in variables.items()}
    content = msgspec.json.encode(Invocation(list(map(as_name, command)), named))
    write_atomically(f"{run_folder(checkout, run)}/invocation.json", content, mode=0o600, durable=False)


def _read_invocation(checkout: Checkout, run: str) -> Invocation:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(read_bytes(f"{run_folder(checkout, run)}/invocation.json"), type=Invocation)
    return Invocation()


def run_redactor(checkout: Checkout, run: str) -> Redactor:
    """Knows the secrets that a run was given, for text that it wrote."""
    given = _read_invocation(checkout, run)
    return Redactor({**os.environ, **given.variables}, given.command, checkout.home)


def rerun_line(checkout: Checkout, run: RunFinished) -> str:
    """A shell line that repeats a run's recipe from the root. A value that only another checkout has is `...`."""
    known = _read_invocation(checkout, run.run).variables if run.variables else {}
    names = [name for name in run.variables if name.isidentifier()]
    settings = [f"{name}={_quoted(run_redactor(checkout, run.run).text(known.get(name, '...')))}" for name in names]
    move = [] if run.directory == "." else ["cd", _quoted(run.directory), "&&"]
    return " ".join([*move, *settings, "cockpit run --", *map(_quoted, run.command)])


def _quoted(word: str) -> str:
    """The log writes the home folder as `~`, which a shell does not expand inside quotes or after `=`."""
    before, home, after = word.partition("~/")
    if home and before[-1:] in ("", "="):
        return f'{shlex.quote(before) if before else ""}"$HOME"{shlex.quote("/" + after)}'
    return shlex.quote(word)
