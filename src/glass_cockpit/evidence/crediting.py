"""A file that may hold more than a run put there: what is the run's, and what it took from the rest."""

import os
import re
from collections.abc import Sequence

import msgspec

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import digest, short_digest
from glass_cockpit.evidence import sharing
from glass_cockpit.evidence.documents import Keys, as_text, readable_document, value_at
from glass_cockpit.evidence.events import Output, Resumed
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.needs import AnyNeed, Field, Rewritten
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.writes import Write
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.session import Session
lazy from glass_cockpit.evidence.sharing import Writer

_COMMITTED_FILE_BYTES = 512 * 1024
_MOST_FIELD_INPUTS = 200
# Any program that writes a table holds one of these strings, and means no field by it.
_OPEN_MODES = frozenset({"r", "w", "a", "x", "rb", "wb", "ab", "rt", "wt"})


class Crediting:
    def __init__(
        self, session: Session, seen: Observation, history: History, snapshots: Snapshots, recipe: str
    ) -> None:
        self._session, self._seen, self._history = session, seen, history
        self._snapshots, self._recipe = snapshots, recipe
        self.resumed: list[Resumed] = []
        self.needs: list[AnyNeed] = []

    def credit(self, write: Write, output: Output, document: object) -> Output | None:
        """None if nothing in the file is the run's."""
        priors = self._priors(write, output.path)
        writers = self._writers(output.path, priors)
        documents = [found for prior in priors if (found := readable_document(output.path, prior)) is not None]
        if document is None or not documents:
            return self._credit_whole(write, output, priors, writers)
        mine = sharing.changed_fields(documents, document)
        grown = sharing.has_grown(documents[0], document, mine)
        if write.among_others and grown and len(mine) > 1:
            return None
        if not grown and self._could_repeat(write):
            mine = list(dict.fromkeys([*mine, *self._inherited(output.path, document)]))
        if not mine:
            return None
        if write.use.read_at or self._is_read_by_script(write):
            self._note_used_fields(output.path, documents[0], mine, writers)
        carried = {writer.run.run for writer in sharing.owners(document, writers, mine).values()}
        carried |= _one_of_each(writers) if grown and not write.use.own else set()
        credited = None if () in mine else [list(keys) for keys in mine]
        return msgspec.structs.replace(output, credited=credited, carried=sorted(carried))

    def _credit_whole(self, write: Write, output: Output, priors: list[bytes], writers: list[Writer]) -> Output | None:
        use, before = write.use, writers[0] if writers else None
        digests = [*map(digest, priors)] or [writer.output.digest for writer in writers[:1]]
        untouched = use.prior_size == output.size and not (use.own or use.read_at)
        if output.digest in digests or untouched or (use.touched and not use.written_at):
            repeats = (run.recipe for run in self._history.writers_of(output.path, output.digest))
            if not (self._could_repeat(write) and self._recipe in repeats):
                return None
        if _is_notebook(output.path):
            return output
        if self._may_have_read(write):
            self.needs.append(Rewritten(path=output.path))
        if before and ((use.read_at and write.seen) or (self._is_read_by_script(write) and priors)):
            self.resumed.append(Resumed(output.path, before.run.run, before.output.digest))
        is_appended = not (use.own or use.read_at) and (write.seen or write.path in self._seen.naming.targets)
        return msgspec.structs.replace(output, carried=sorted(_one_of_each(writers))) if is_appended else output

    def _is_read_by_script(self, write: Write) -> bool:
        """No observer saw it, but a script has it both as a source and as a place to write."""
        naming = self._seen.naming
        return not write.seen and write.path in naming.targets and write.path in self._session.named_before.files

    def _may_have_read(self, write: Write) -> bool:
        return bool(write.use.read_at) or (not write.seen and write.path in self._session.named_before.files)

    def _could_repeat(self, write: Write) -> bool:
        """Whether the run wrote the file anew, and did not just touch it or append nothing."""
        return write.use.own and bool(write.use.written_at) if write.seen else not write.use.touched

    def _priors(self, write: Write, name: str) -> list[bytes]:
        """What the file held before: a copy from just before, or else every version that it could have been."""
        if write.use.prior_copy:
            return [read_bytes(write.use.prior_copy)]
        if write.path in self._session.before:
            return [self._session.before[write.path]]
        if write.use.prior_size is not None or write.use.absent or (write.use.own and not write.seen):
            return []
        checkout, last = self._session.checkout, next(self._history.writers(name), None)
        kept = self._snapshots.get(output.digest) if last and (output := last.output(name)) else None
        committed = None
        if checkout.git and checkout.contains(write.path) and write.stat.st_size <= _COMMITTED_FILE_BYTES:
            committed = checkout.git.committed(os.path.relpath(write.path, checkout.root))
        return [version for version in (kept, committed) if version]

    def _writers(self, name: str, priors: list[bytes]) -> list[Writer]:
        """The run that left the file as it was found, then those whose fields that run carried."""
        exact = (run for prior in priors[:1] for run in self._history.writers_of(name, digest(prior)))
        if not (last := next(exact, None) or next(self._history.writers(name), None)):
            return []
        runs = [last, *map(self._history.finished, getattr(last.output(name), "carried", ()))]
        writers = [Writer(run, output) for run in runs if run and (output := run.output(name))]
        return sorted(writers, key=lambda writer: writer.run.order, reverse=True)

    def _inherited(self, name: str, document: object) -> list[Keys]:
        earlier = next((run for run in self._history.writers(name) if run.recipe == self._recipe), None)
        if not (earlier and (output := earlier.output(name))):
            return []
        content = self._snapshots.version(name, output.digest, earlier.commit)
        if (earlier_document := readable_document(name, content)) is None:
            return sharing.logged_fields(output, document)
        return sharing.inherited_fields(output, earlier_document, document)

    def _note_used_fields(self, name: str, prior: object, mine: list[Keys], writers: list[Writer]) -> None:
        owners = sharing.owners(prior, writers)
        program = _program(self._session.command)
        same_program = {keys: _program(writer.run.command) == program for keys, writer in owners.items()}
        arguments = {word.rpartition("=")[2] for word in self._session.command}
        keys_in_code = self._seen.keys - (_OPEN_MODES - self._seen.fetched)
        code = sharing.Code(
            keys_in_code | arguments | {*self._seen.variables.values()},
            self._seen.fetched,
            self._seen.used - _OPEN_MODES,
        )
        used = sharing.used_fields(prior, mine, code, same_program)
        kept = [keys for keys, in_place in used if in_place]
        for keys in kept[:_MOST_FIELD_INPUTS]:
            self.needs.append(Field(list(keys), short_digest(as_text(value_at(prior, keys))), path=name))
        self.needs += [Rewritten(path=name)] if kept[_MOST_FIELD_INPUTS:] else []
        by_owner = {(owners[keys].run.run, in_place): keys for keys, in_place in used if keys in owners}
        for (run, in_place), keys in by_owner.items():
            self.resumed.append(Resumed(name, run, owners[keys].output.digest, list(keys) if in_place else []))


def _one_of_each(writers: Sequence[Writer]) -> set[str]:
    """Runs with one manifest go stale together, so a log that one appends to for years names few."""
    return {*{writer.run.manifest: writer.run.run for writer in reversed(writers)}.values()}


def _is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def _program(command: Sequence[str]) -> str:
    """The script or module that a command runs, without its arguments."""
    return os.path.basename(next((word for word in command[1:] if re.search(r"\.[A-Za-z_]", word)), command[0]))
