"""A run's exact arguments and variables. They may hold secrets, so they stay in `local/`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from glass_cockpit.base.checkout import Checkout, as_name
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.log.redaction import Redactor


class Invocation(Struct):
    command: list[str] = []
    inputs: list[str] = []
    variables: dict[str, str] = {}


def run_folder(checkout: Checkout, run: str) -> str:
    return f"{checkout.local}/runs/{run}"


def keep_invocation(
    checkout: Checkout, run: str, command: Sequence[str], inputs: Sequence[str], variables: Mapping[str, str]
) -> None:
    named = {as_name(name): as_name(value) for name, value in variables.items()}
    content = msgspec.json.encode(Invocation(list(map(as_name, command)), list(map(checkout.name, inputs)), named))
    write_atomically(f"{run_folder(checkout, run)}/invocation.json", content, mode=0o600, durable=False)


def run_redactor(checkout: Checkout, run: str) -> Redactor:
    """Knows the secrets that a run was given, for text that it wrote."""
    given = Invocation()
    with suppress(OSError, ValueError):
        given = msgspec.json.decode(read_bytes(f"{run_folder(checkout, run)}/invocation.json"), type=Invocation)
    return Redactor({**os.environ, **given.variables}, given.command, checkout.home)
