"""Finding the run and the value behind a citation."""

import math
import os
import re
import shlex
from itertools import islice

import msgspec

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.limits import require_text
from glass_cockpit.base.text import nearest, some, storable
from glass_cockpit.evidence import documents
from glass_cockpit.evidence.events import NOT_WRITTEN, Citation, Output, RunFinished, Value
from glass_cockpit.evidence.invocation import rerun_line, run_redactor
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.secret_names import require_no_secret
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.tables import Ambiguous
from glass_cockpit.evidence.values import Redact, as_value, whole_file, written_value

NOT_SAVED = "The claim was not saved."
_MOST_RUNS_SEARCHED = 200


class Citer:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history = ledger, ledger.history
        self._snapshots = Snapshots(ledger.checkout)

    def cite(self, typed: str) -> Citation:
        """`typed` is [RUN:]FILE[#FIELD]."""
        require_text(typed, "A citation")
        run_id, rest = (found[1], found[2]) if (found := re.fullmatch(r"(?is)(R-\w{1,8}):(.+)", typed)) else ("", typed)
        name, field = self._file_and_field(rest)
        if not run_id:
            return self._from(list(islice(self._history.writers(name), _MOST_RUNS_SEARCHED)), name, field)
        run = self._history.find_run(run_id)
        if not isinstance(run, RunFinished):
            raise Refused("run-unfinished", f"{run.run} has not finished. {NOT_SAVED}", "cockpit runs")
        if not run.output(name):
            wrote = some([output.path for output in run.outputs], 5) or "nothing"
            raise Refused("file-not-in-run", f"{run.run} did not write {name}. {NOT_SAVED}", f"It wrote: {wrote}")
        return self._from([run], name, field)

    def cite_again(self, old: Citation) -> Citation:
        """The same field, from the newest run of the same recipe."""
        cited = self._history.finished(old.run)
        runs = [run for run in (self._history.repeats(cited) if cited else ()) if run.output(old.path)]
        return self._from(runs, old.path, old.field)

    def _file_and_field(self, text: str) -> tuple[str, str]:
        """A `#` may stand in the file's name, or in a key."""
        splits = [(text[:place], text[place + 1 :]) for place, letter in enumerate(f"{text}#") if letter == "#"]
        readings = [(name, storable(field)) for file, field in splits for name in self._ledger.checkout.names_for(file)]
        return next((reading for reading in readings if next(self._history.writers(reading[0]), None)), readings[0])

    def _from(self, runs: list[RunFinished], name: str, field: str) -> Citation:
        """The newest of these runs that wrote the field."""
        written = [(run, output) for run in runs if (output := self._own_record(run, name))]
        if not written:
            raise self._never_written(name)
        refusal = None
        for run, output in written:
            require_no_secret(f"{name}#{field}" if field else name, self._redact_for(run))
            try:
                value = self._value(run, output, field)
            except Refused as error:
                if error.code != "field-not-in-run":
                    self._require_success(run)
                    raise refusal or error from None
                refusal = refusal or error
                continue
            self._require_success(run)
            field = self._from_the_end(run, output, field)
            return Citation(run.run, name, field, value, self._later_values(run, output, field))
        assert refusal
        raise refusal

    def _from_the_end(self, run: RunFinished, output: Output, field: str) -> str:
        """A row that the run appended is counted from the end, where a rerun will put its own."""
        row, dot, rest = field.partition(".")
        if not (row.isascii() and row.isdigit() and [row] in (output.credited or ())):
            return field
        rows = documents.readable_document(output.path, self._snapshots.version(output.path, output.digest, run.commit))
        return f"{int(row) - len(rows)}{dot}{rest}" if isinstance(rows, list) else field

    def _own_record(self, run: RunFinished, name: str) -> Output | None:
        output = run.output(name)
        if not output or output.path == name:
            return output
        digest = (self._snapshots.members(output.digest) or {}).get(name)
        return Output(name, digest, 0) if digest else None

    def _value(self, run: RunFinished, output: Output, field: str) -> Value:
        documents.require_citable_size(output.path, output.size)
        if not field:
            return whole_file(output.digest)
        if not documents.has_fields(output.path):
            message = f"{output.path} has no fields: only JSON, JSON Lines and CSV do. {NOT_SAVED}"
            raise Refused("file-has-no-fields", message, f"Cite it whole: --cite {shlex.quote(output.path)}")
        if (content := self._snapshots.version(output.path, output.digest, run.commit)) is not None:
            return self._field(run, output, documents.read_document(output.path, content), field)
        if (logged := output.values.get(field, NOT_WRITTEN)) != NOT_WRITTEN:
            return logged
        message = f"{output.path} has changed since {run.run} wrote it, and no copy is kept here. {NOT_SAVED}"
        raise Refused("output-gone", message, self._rerun(run))

    def _field(self, run: RunFinished, output: Output, document: object, field: str) -> Value:
        label = f"{output.path}#{field}"
        try:
            keys, raw = documents.find_field(document, field)
        except documents.NoSuchField:
            near = self._nearest_fields(document, field)
            fix = (
                f"Cite a field that it did write: {', '.join(near)}" if near else "Cite the whole file, with no #FIELD."
            )
            raise Refused("field-not-in-run", f"{run.run} wrote no {label}. {NOT_SAVED}", fix) from None
        if not documents.covers_value(output.credited, keys, raw):
            message = f"{label} was in the file before {run.run}, and no recorded run wrote it. {NOT_SAVED}"
            raise Refused(
                "field-not-in-run", message, "Remove it from the file, and record the command that writes it."
            )
        if isinstance(raw, Ambiguous):
            fix = f"Correct what writes {output.path}, then: {self._rerun(run)}"
            raise Refused("value-ambiguous", f"{label} cannot be read with certainty: {raw.cause}. {NOT_SAVED}", fix)
        if isinstance(raw, float) and not math.isfinite(raw):
            fix = f"Find out why it is not a number, then: {self._rerun(run)}"
            raise Refused("value-not-finite", f"{label} is {documents.as_text(raw)}. {NOT_SAVED}", fix)
        return as_value(raw, field, self._redact_for(run))

    def _redact_for(self, run: RunFinished) -> Redact:
        return lambda text: run_redactor(self._ledger.checkout, run.run).text(text)

    def _nearest_fields(self, document: object, field: str) -> list[str]:
        fields = list(islice(documents.main_fields(document), 5000))
        same_end = [name for name in fields if name.rpartition(".")[2].lower() == field.rpartition(".")[2].lower()]
        near = list(dict.fromkeys([*same_end, *nearest(field, fields)])) or fields
        return [self._ledger.redact(name) for name in near[:8]]

    def _later_values(self, cited: RunFinished, original: Output, field: str) -> dict[str, Value]:
        """Runs that came before the claim did not know to log this field."""
        values = {}
        for run in self._history.repeats(cited)[:-1]:
            output = self._own_record(run, original.path)
            if (
                output
                and field
                and field not in output.values
                and output != msgspec.structs.replace(original, values=output.values)
            ):
                content = self._snapshots.version(output.path, output.digest, run.commit)
                if content is not None:
                    document = documents.readable_document(output.path, content)
                    values[run.run] = written_value(document, output, field, self._redact_for(run))
        return values

    def _never_written(self, name: str) -> Refused:
        near = nearest(name, self._history.outputs().names, 3)
        there = os.path.exists(self._ledger.checkout.path(name))
        fix = "Record the command that writes it: cockpit run -- COMMAND"
        fix += f" (if that leaves {name} as it is, delete the file first)" if there else ""
        message = f"No recorded run wrote {name}" + (f"; runs wrote {', '.join(near)}" if near else "")
        return Refused("file-not-in-run", f"{message}. {NOT_SAVED}", fix)

    def _require_success(self, run: RunFinished) -> None:
        if run.status != "succeeded":
            message = f"{run.run} {run.failure}, and only a run that succeeded can back a claim. {NOT_SAVED}"
            raise Refused("run-failed", message, self._rerun(run))

    def _rerun(self, run: RunFinished) -> str:
        return rerun_line(self._ledger.checkout, run)
