"""What a run is credited with, and what it took from the files that it rewrote."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from glass_cockpit.base.files import ancestors, read_bytes
from glass_cockpit.base.hashing import digest, short_digest
from glass_cockpit.base.limits import CITED_FILE_BYTES
from glass_cockpit.evidence import sharing
from glass_cockpit.evidence.documents import Keys, as_text, has_fields, main_fields, readable_document, value_at
from glass_cockpit.evidence.events import Output, Resumed, Text
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import AnyNeed, Field, Rewritten
from glass_cockpit.evidence.sharing import Writer
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.values import Redact, written_value
from glass_cockpit.evidence.writes import Write
from glass_cockpit.log.redaction import is_secret_name
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.session import Session

_SUMMARISED_FILE_BYTES = 512 * 1024
_VALUE_BYTES_A_RUN = 1000
_MOST_LISTED_OUTPUTS = 20
_MOST_FIELD_INPUTS = 200


class Outputs:
    def __init__(
        self, session: Session, seen: Observation, ledger: Ledger, snapshots: Snapshots, recipe: str, redact: Redact
    ) -> None:
        self._session, self._seen, self._history, self._hasher = session, seen, ledger.history, ledger.disk.hasher
        self._snapshots, self._recipe, self._redact = snapshots, recipe, redact
        self._value_room = _VALUE_BYTES_A_RUN
        self.outputs: list[Output] = []
        self.resumed: list[Resumed] = []
        self.needs: list[AnyNeed] = []
        self.unchanged: set[str] = set()
        """Opened to write and left as it was. If it was read, it is an input."""

    def take(self, writes: Sequence[Write]) -> None:
        for write in sorted(writes, key=lambda write: (write.path.count("/"), write.stat.st_size)):
            with suppress(FileNotFoundError):
                self._take(write)
        self.outputs = fold_outputs(self.outputs, self._snapshots)

    def _take(self, write: Write) -> None:
        name, use = self._session.checkout.name(write.path), write.use
        is_whole = use.own and not (use.read_at or (use.touched and not use.written_at))
        cited = self._history.cited_fields(name) if has_fields(name) else set()
        wanted = cited or not is_whole or (write.stat.st_size <= _SUMMARISED_FILE_BYTES and self._value_room > 0)
        if (has_fields(name) and wanted and write.stat.st_size <= CITED_FILE_BYTES) or write.content_at != write.path:
            content = read_bytes(write.content_at)
            output, document = Output(name, digest(content), len(content)), readable_document(name, content)
        else:
            output, document = Output(name, self._hasher.file(write.path, write.stat), write.stat.st_size), None
        if not (credited := output if is_whole else self._credit(write, output, document)):
            self.unchanged.add(write.path)
            return
        if has_fields(name) or use.read_at:
            self._snapshots.keep_file(write.content_at, output.digest, output.size)
        self.outputs.append(self._with_values(credited, document, cited) if document is not None else credited)

    def _credit(self, write: Write, output: Output, document: object) -> Output | None:
        """For a file that may hold more than the run put there."""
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
        if write.use.read_at:
            self._note_used_fields(output.path, documents[0], mine, writers)
        carried = {writer.run.run for writer in sharing.owners(document, writers, mine).values()}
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
        if (use.read_at or (not write.seen and write.path in self._session.before)) and not _is_notebook(output.path):
            self.needs.append(Rewritten(path=output.path))
        if use.read_at and write.seen and before and not _is_notebook(output.path):
            self.resumed.append(Resumed(output.path, before.run.run, before.output.digest))
        return output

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
        if checkout.git and checkout.contains(write.path) and write.stat.st_size <= _SUMMARISED_FILE_BYTES:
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
        code = sharing.Code(self._seen.keys | arguments | {*self._seen.variables.values()}, self._seen.fetched)
        used = sharing.used_fields(prior, mine, code, same_program)
        kept = [keys for keys, in_place in used if in_place]
        for keys in kept[:_MOST_FIELD_INPUTS]:
            self.needs.append(Field(list(keys), short_digest(as_text(value_at(prior, keys))), path=name))
        self.needs += [Rewritten(path=name)] if kept[_MOST_FIELD_INPUTS:] else []
        by_owner = {(owners[keys].run.run, in_place): keys for keys, in_place in used if keys in owners}
        for (run, in_place), keys in by_owner.items():
            self.resumed.append(Resumed(name, run, owners[keys].output.digest, list(keys) if in_place else []))

    def _with_values(self, output: Output, document: object, cited: set[str]) -> Output:
        values = {field: written_value(document, output, field, self._redact) for field in sorted(cited)}
        for field in islice(main_fields(document), 2000):
            if self._value_room <= 0:
                break
            value = written_value(document, output, field, str)
            hidden = is_secret_name(field.rpartition(".")[2]) or self._redact(field) != field
            if not (isinstance(value, Text) or hidden or field in values):
                values[field] = value
                self._value_room -= len(field) + len(repr(value)) + 4
        return msgspec.structs.replace(output, values=values)


def fold_outputs(outputs: list[Output], snapshots: Snapshots) -> list[Output]:
    """Many files in one folder become one record. The files behind it are kept in `local/`."""
    if len(outputs) <= _MOST_LISTED_OUTPUTS:
        return sorted(outputs, key=lambda output: output.path)
    loose = [output for output in outputs if output.credited is None]
    counts = Counter(os.path.dirname(output.path) or "." for output in loose)
    crowded = {folder for folder, number in counts.items() if number > _MOST_LISTED_OUTPUTS}
    beneath = Counter(
        up for folder, number in counts.items() if folder not in crowded for up in [*ancestors(folder)] * number
    )
    crowded |= {folder for folder, number in beneath.items() if number > 10 * _MOST_LISTED_OUTPUTS} - {"/", "~", ".."}
    kinds = Counter(_kind(output) for output in loose)
    listed, folded = [output for output in outputs if output.credited is not None], dict[str, list[Output]]()
    for output in loose:
        above = [folder for folder in [*ancestors(output.path)] or ["."] if folder in crowded]
        # The one results file among a thousand images stays citable in any clone.
        if above and not (kinds[_kind(output)] <= 3 and has_fields(output.path)):
            folded.setdefault(f"{above[-1]}/", []).append(output)
        else:
            listed.append(output)
    for folder, inside in folded.items():
        members = {output.path: output.digest for output in sorted(inside, key=lambda output: output.path)}
        listed.append(Output(folder, digest(msgspec.json.encode(members)), sum(output.size for output in inside)))
        snapshots.keep_members(listed[-1].digest, members)
    return sorted(listed, key=lambda output: output.path)


def _kind(output: Output) -> str:
    return re.sub(r"\d+", "", output.path)


def _is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def _program(command: Sequence[str]) -> str:
    """The script or module that a command runs, without its arguments."""
    return os.path.basename(next((word for word in command[1:] if re.search(r"\.[A-Za-z_]", word)), command[0]))
