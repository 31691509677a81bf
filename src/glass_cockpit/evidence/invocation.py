"""A run's exact arguments and variables. They may hold secrets, so they stay in `local/`."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from glass_cockpit.base.checkout import Checkout, as_name
from glass_cockpit.base.files import open_regular, read_bytes, write_atomically
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.log.redaction import Redactor

_PRINTED_CHARACTERS = 4000
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)"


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


def printed_tail(checkout: Checkout, run: str) -> str:
    with suppress(OSError), open_regular(f"{run_folder(checkout, run)}/output") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - 4 * _PRINTED_CHARACTERS))
        return output_excerpt(file.read(), run_redactor(checkout, run), _PRINTED_CHARACTERS)
    return ""


def output_excerpt(output: bytes, redactor: Redactor, characters: int) -> str:
    """Redacted before it is cut, or half a secret would no longer be recognised."""
    return redactor.text(re.sub(_ESCAPE_SEQUENCE, "", output[-16384:].decode(errors="replace"))).rstrip()[-characters:]


def recipe_settings(checkout: Checkout, run: RunFinished) -> dict[str, str]:
    """The variables of a run's recipe. A value that only another checkout has is `...`."""
    known = _read_invocation(checkout, run.run).variables if run.variables else {}
    return {name: known.get(name, "...") for name in run.variables if name.isidentifier()}


def rerun_line(checkout: Checkout, run: RunFinished) -> str:
    """A shell line that repeats a run's recipe from the root."""
    known = recipe_settings(checkout, run).items()
    settings = [f"{name}={_quoted(run_redactor(checkout, run.run).text(value))}" for name, value in known]
    move = [] if run.directory == "." else ["cd", _quoted(run.directory), "&&"]
    return " ".join([*move, *settings, "cockpit run --", *map(_quoted, run.command)])


def _quoted(word: str) -> str:
    """The log writes the home folder as `~`, which a shell does not expand inside quotes or after `=`."""
    before, home, after = word.partition("~/")
    if home and before[-1:] in ("", "="):
        return f'{shlex.quote(before) if before else ""}"$HOME"{shlex.quote("/" + after)}'
    return shlex.quote(word)
