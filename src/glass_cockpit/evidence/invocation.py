"""A run's exact arguments and variables. They may hold secrets, so they stay in `local/`."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import open_regular, read_bytes, write_atomically
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.log.redaction import Redactor

_PRINTED_CHARACTERS = 4000
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)"


class Invocation(Struct, omit_defaults=True):
    """Its text is spelled as `as_name` spells it."""

    command: list[str] = []
    variables: dict[str, str] = {}
    unset: list[str] = []
    search_path: str = ""
    root: str = ""
    sbatch: list[str] = []
    also_wrote: list[str] = []
    """Files that are not among its outputs, such as those that it removed again."""
    wrote_unseen: bool = False


class Origin(Struct, frozen=True):
    """Where a run comes from, if Cockpit started it."""

    run: str = ""
    recipe: str = ""
    """That of the run that it repeats."""
    only_with: list[str] | None = None
    """Where the other run's environment is not known: it inherits the recipe only if it uses no variable but these."""
    batch: str = ""
    sbatch: list[str] = []


def run_folder(checkout: Checkout, run: str) -> str:
    return f"{checkout.local}/runs/{run}"


def invocation_file(checkout: Checkout, run: str) -> str:
    return f"{run_folder(checkout, run)}/invocation.json"


def keep_invocation(checkout: Checkout, run: RunFinished, invocation: Invocation) -> None:
    write_atomically(invocation_file(checkout, run.run), msgspec.json.encode(invocation), mode=0o600, durable=False)
    for path in own_marks(checkout, run):
        with suppress(OSError):
            write_atomically(path, run.run.encode(), durable=False)


def command_key(run: RunFinished) -> str:
    """The same for runs that a rerun would start in the same way."""
    return short_digest(ascii([run.recipe, run.command, run.directory, run.stdin, run.stdout, run.task]))


def own_marks(checkout: Checkout, run: RunFinished) -> list[str]:
    """Files that say that this checkout has run the command, and name the last such run. One outlives `git clean`."""
    return [f"{folder}/ran/{command_key(run)}" for folder in dict.fromkeys([checkout.sheltered, checkout.local])]


def read_invocation(checkout: Checkout, run: str) -> Invocation:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(read_bytes(invocation_file(checkout, run)), type=Invocation)
    return Invocation()


def recipe_of(
    checkout: Checkout, command: Sequence[str], folder: str, variables: Mapping[str, str], redactor: Redactor
) -> str:
    """The same in every clone: the root is spelled `.`, and secrets are left out."""
    words = redactor.command([word.replace(checkout.root, ".") for word in command])
    settings = {name: redactor.text(value.replace(checkout.root, ".")) for name, value in variables.items()}
    return short_digest(ascii([words, folder, settings]))


def run_redactor(checkout: Checkout, run: str) -> Redactor:
    """Knows the secrets that a run was given, for text that it wrote."""
    given = read_invocation(checkout, run)
    return Redactor({**os.environ, **given.variables}, given.command, checkout.home)


def printed_tail(checkout: Checkout, run: str) -> str:
    with suppress(OSError), open_regular(f"{run_folder(checkout, run)}/output") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - 4 * _PRINTED_CHARACTERS))
        return output_excerpt(file.read(), run_redactor(checkout, run), _PRINTED_CHARACTERS)
    return ""


def output_excerpt(output: bytes, redactor: Redactor, characters: int) -> str:
    """Redacted before it is cut, or half a secret would no longer be recognised."""
    text = redactor.text(re.sub(_ESCAPE_SEQUENCE, "", output[-16384:].decode(errors="replace"))).rstrip()
    return text if len(text) <= characters else text[-characters - 1 :].partition("\n")[2] or text[-characters:]


def recipe_settings(checkout: Checkout, run: RunFinished) -> dict[str, str]:
    """The variables of a run's recipe. A value that only another checkout has is `...`."""
    known = read_invocation(checkout, run.run).variables if run.variables else {}
    return {name: known.get(name, str(run.task.get(name, "..."))) for name in run.variables if name.isidentifier()}


def rerun_line(checkout: Checkout, run: RunFinished, lead: str = "cockpit run --") -> str:
    """A shell line that repeats a run's recipe from the root."""
    known = recipe_settings(checkout, run).items()
    settings = [f"{name}={_quoted(run_redactor(checkout, run.run).text(value))}" for name, value in known]
    move = [] if run.directory == "." else ["cd", _quoted(run.directory), "&&"]
    return " ".join([*move, *settings, *lead.split(), *map(_quoted, run.command), *redirection_words(run)])


def redirection_words(run: RunFinished) -> list[str]:
    """As they read from the run's folder."""
    files = {"<": run.stdin, ">": run.stdout}
    near = {
        sign: name if name[0] in "/~" else os.path.relpath(name, run.directory) for sign, name in files.items() if name
    }
    return [f"{sign} {_quoted(name)}" for sign, name in near.items()]


def _quoted(word: str) -> str:
    """The log writes the home folder as `~`, which a shell does not expand inside quotes or after `=`."""
    before, home, after = word.partition("~/")
    if home and before[-1:] in ("", "="):
        return f'{shlex.quote(before) if before else ""}"$HOME"{shlex.quote("/" + after)}'
    return shlex.quote(word)
