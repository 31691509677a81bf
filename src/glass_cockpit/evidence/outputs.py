"""A run's outputs, with the values that the log keeps of them."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import digest
from glass_cockpit.base.limits import CITED_FILE_BYTES
from glass_cockpit.evidence.crediting import Crediting
from glass_cockpit.evidence.documents import has_fields, main_fields, readable_document
from glass_cockpit.evidence.events import Output, Text
from glass_cockpit.evidence.folding import fold_outputs
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.values import Redact, written_value
from glass_cockpit.evidence.writes import Write
from glass_cockpit.log.redaction import is_secret_name
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.session import Session

_SUMMARISED_FILE_BYTES = 512 * 1024
_VALUE_BYTES_A_RUN = 1000


class Outputs:
    def __init__(
        self, session: Session, seen: Observation, ledger: Ledger, snapshots: Snapshots, recipe: str, redact: Redact
    ) -> None:
        self._session, self._history, self._hasher = session, ledger.history, ledger.disk.hasher
        self._snapshots, self._redact = snapshots, redact
        self._crediting = Crediting(session, seen, ledger.history, snapshots, recipe)
        self._value_room = _VALUE_BYTES_A_RUN
        self.outputs: list[Output] = []
        self.resumed, self.needs = self._crediting.resumed, self._crediting.needs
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
        if not (credited := output if is_whole else self._crediting.credit(write, output, document)):
            self.unchanged.add(write.path)
            return
        if has_fields(name) or use.read_at:
            self._snapshots.keep_file(write.content_at, output.digest, output.size)
        self.outputs.append(self._with_values(credited, document, cited) if document is not None else credited)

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
