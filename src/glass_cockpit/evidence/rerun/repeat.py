"""Exactly how to start a logged command again, and whether this checkout has ever run it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from glass_cockpit.base.checkout import Checkout, as_name, as_path
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import ancestors, read_bytes
from glass_cockpit.base.text import some
from glass_cockpit.evidence.events import SHELL, RunFinished
from glass_cockpit.evidence.invocation import (
    Invocation,
    Origin,
    invocation_file,
    own_marks,
    read_invocation,
    recipe_of,
    rerun_line,
)
from glass_cockpit.log.redaction import MASK, Redactor
from glass_cockpit.recorder.variables import named_variables, recipe_variables


class Job(Struct):
    """A command for another process to record. Its text is spelled as `as_name` spells it."""

    command: list[str]
    directory: str
    origin: Origin
    inputs: list[str] = []
    stdin: str = ""
    stdout: str = ""
    variables: dict[str, str | None] = {}
    """None unsets one."""
    fallbacks: dict[str, str] = {}
    """Secrets and variables of the machine, for which the present value is the better one."""
    unless_fresh: list[str] = []
    """It is skipped if all of these runs are fresh by its turn."""


class Repeats:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        # These count even where no code names them.
        self._ambient = list(recipe_variables(named_variables(os.environ, ())))

    def kept(self, run: RunFinished) -> Invocation | None:
        """None if this checkout never ran the command. Empty if it did, and `local/` has been removed since."""
        for mark in filter(self._is_local, own_marks(self._checkout, run)):
            with suppress(OSError, UnicodeError):
                last = os.path.basename(read_bytes(mark, 10).decode())
                is_local = self._is_local(invocation_file(self._checkout, last))
                return read_invocation(self._checkout, last) if is_local else Invocation()
        return None

    def job(self, run: RunFinished, kept: Invocation | None) -> Job:
        """Refuses where the command cannot be started as it was."""
        job = self._from_kept(run, kept) if kept and kept.command else self._from_log(run)
        job.inputs, job.stdin, job.stdout = run.inputs, run.stdin, run.stdout
        job.variables = dict.fromkeys(self._ambient) | job.variables
        return job

    def _is_local(self, path: str) -> bool:
        """Someone else could have committed files under `local/`."""
        return path.removeprefix(f"{self._checkout.root}/") not in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        return self._checkout.git.tracked() if self._checkout.git else set()

    def _from_kept(self, run: RunFinished, kept: Invocation) -> Job:
        def here(text: str) -> str:
            return _moved(text, kept.root, as_name(self._checkout.root))

        values = {name: here(value) for name, value in kept.variables.items()}
        variables: dict[str, str | None] = dict.fromkeys(recipe_variables(dict.fromkeys(kept.unset, "")))
        variables |= recipe_variables(values)
        # How many tasks an array had says which share is this one's.
        variables |= {name: value for name, value in values.items() if name.startswith("SLURM_ARRAY_TASK_")}
        # The same interpreter, whichever environment is active now.
        folders = [*here(kept.search_path).split(":"), *map(as_name, os.get_exec_path())]
        variables["PATH"] = ":".join(dict.fromkeys(filter(None, folders)))
        origin = Origin(run.run, run.recipe, sbatch=kept.sbatch)
        return Job(list(map(here, kept.command)), run.directory, origin, variables=variables, fallbacks=values)

    def _from_log(self, run: RunFinished) -> Job:
        """The recipe's hash tells whether the present variables are the ones that the run had."""
        checkout, by_hand = self._checkout, rerun_line(self._checkout, run)
        if any(MASK in word for word in run.command):
            fix = f"Put the secret in place of {MASK}: {by_hand}"
            raise Refused("secret-redacted", "its command held a secret, which the log does not have", fix)
        given = {**os.environ, **{name: str(number) for name, number in run.task.items()}}
        variables = {name: given[name] for name in sorted(run.variables) if name in given}
        for command in self._spellings(run):
            redactor = Redactor(os.environ, command, checkout.home)
            if recipe_of(checkout, command, run.directory, variables, redactor) == run.recipe:
                origin = Origin(run.run, run.recipe, only_with=run.variables)
                settings: dict[str, str | None] = {name: as_name(value) for name, value in variables.items()}
                return Job(list(map(as_name, command)), run.directory, origin, variables=settings)
        if names := [name for name in run.variables if name not in run.task]:
            message = f"it needs {some(names, 10)} as the run had it, and the log holds no variable's value"
            raise Refused(
                "variables-unknown", message, f"{' '.join(f'{n}=...' for n in names)} cockpit rerun {run.run}"
            )
        raise Refused("command-unknown", "the log does not hold its exact arguments", by_hand)

    def _spellings(self, run: RunFinished) -> Iterator[list[str]]:
        """The log writes the home folder as `~`, and a path may lead into the checkout that ran it."""
        paths = (path for word in run.command for path in re.findall(r"(?<![\w.])~?/[^\s'\":;]+", word))
        roots = dict.fromkeys(up for path in paths for up in [path, *ancestors(path)] if up != "/")
        for root in ["", *roots]:
            words = [_moved(word, root, self._checkout.root) for word in run.command]
            before = r"(?<![^\s=:,'\"])" if words[:-1] == SHELL or words[1:2] == ["-c"] else r"(?<![^=:,])"
            yield [as_path(re.sub(rf"{before}~(?=/|\Z)", lambda _: self._checkout.home, word)) for word in words]


def _moved(text: str, old_root: str, root: str) -> str:
    is_there = old_root and old_root != root and old_root in text
    return re.sub(rf"{re.escape(old_root)}(?![\w.-])", lambda _: root, text) if is_there else text
