"""The events of the evidence part."""

import shlex
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from glass_cockpit.base.ids import id_pattern
from glass_cockpit.evidence.needs import AnyNeed, Digest, Name
from glass_cockpit.log.event import Event, Record

SHELL = ["bash", "-o", "pipefail", "-c"]
"""What a shell line runs under, so that `pytest | tail` can fail."""

RunId = Annotated[str, Meta(pattern=id_pattern("R"))]
ClaimId = Annotated[str, Meta(pattern=id_pattern("C"))]
Commit = Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,64}\Z")]
ClaimStatus = Literal["retired", "contradicted", "accepted", "recheck", "unknown", "valid"]


class Text(Record, frozen=True):
    """A value that is no number. What is shown may be redacted or cut, so `digest` is what is compared."""

    shown: str
    digest: str


Value = bool | int | float | Text | None
NOT_WRITTEN = Text("", "")


class Output(Record, frozen=True):
    path: Name
    """Ends in `/` for many files in one folder."""
    digest: Digest
    size: int
    values: dict[str, Value] = {}
    """The fields that claims cite, and a few numbers more."""
    credited: list[list[str]] | None = None
    """For a shared file, the key paths that are this run's. None if all of it is."""
    carried: list[RunId] = []
    """The runs that wrote the rest of a shared file."""


class Resumed(Record, frozen=True):
    """Content that `run` wrote, and that this run read and then rewrote."""

    path: Name
    run: RunId
    digest: Digest
    keys: list[str] = []
    """Set if the run used only a field, and left that field as it was."""


class RunEvent(Event, frozen=True):
    run: RunId
    command: list[str]
    directory: str
    commit: Commit
    host: str

    @property
    def command_line(self) -> str:
        return self.command[-1] if self.command[:-1] == SHELL else shlex.join(self.command)


class RunStarted(RunEvent, tag="run_started", frozen=True):
    pid: Annotated[int, Meta(ge=1)]
    pid_birth: str
    job: str = ""
    """The cluster and id of the Slurm job that it is in."""

    def keys(self) -> Iterable[str]:
        return [f"run {self.run}"]

    def summary(self) -> str:
        return f"{self.run} {self.command_line}"


class RunFinished(RunEvent, tag="run_finished", frozen=True):
    """Stands on its own: a checkout during the run may have taken the start event away."""

    status: Literal["succeeded", "failed", "interrupted"]
    exit_status: int
    started: str
    seconds: float
    recipe: str
    manifest: str
    observers: list[str]
    python: str = ""
    inputs: list[Name] = []
    """Given with --input."""
    variables: list[str] = []
    """The names of those that are part of the recipe."""
    outputs: list[Output] = []
    resumed: list[Resumed] = []
    output_tail: str = ""
    batch: str = ""
    """The same for runs that one script, job array or run started."""
    stdin: str = ""
    stdout: str = ""
    """The files that a shell attached with `<` and `>`."""
    task: dict[str, int] = {}
    """Its task id in a job array, under the scheduler's name for that."""
    rerun_of: str = ""

    def keys(self) -> Iterable[str]:
        yield from (f"run {self.run}", f"recipe {self.recipe}")
        for output in self.outputs:
            yield from ("outputs", f"wrote {output.path}", f"content {output.digest} {output.path}")

    def summary(self) -> str:
        return f"{self.run} {self.status}: {self.command_line}"

    @property
    def failure(self) -> str:
        """How a run that did not succeed ended."""
        return f"failed with exit status {self.exit_status}" if self.status == "failed" else "was interrupted"

    def output(self, path: str) -> Output | None:
        """The file's own record, else that of a folder of outputs that holds it."""
        exact = next((output for output in self.outputs if output.path == path), None)
        return exact or next((output for output in self.outputs if holds(output.path, path)), None)


class ManifestLogged(Event, tag="manifest_logged", frozen=True):
    """What a run depends on. Later runs that depend on the same name its hash."""

    manifest: str
    needs: list[AnyNeed]
    test_names: list[str] = []

    def keys(self) -> Iterable[str]:
        return [f"manifest {self.manifest}"]

    def summary(self) -> str:
        return f"{self.manifest[:12]} with {len(self.needs)} dependencies"


class Citation(Record, frozen=True):
    run: RunId
    path: Name
    field: str
    """Empty for the whole file."""
    value: Value
    later: dict[str, Value] = {}
    """What later runs of the recipe had written there, by run, where their own events do not say."""

    @property
    def label(self) -> str:
        return f"{self.path}#{self.field}" if self.field else self.path


class ClaimEvent(Event, frozen=True):
    claim: ClaimId

    def keys(self) -> Iterable[str]:
        return [f"claim {self.claim}"]


class ClaimMade(ClaimEvent, tag="claim_made", frozen=True):
    """A later one with the same id amends the claim."""

    text: str
    citations: Annotated[list[Citation], Meta(min_length=1)]
    expect: str = ""
    tolerance: float | None = None

    def keys(self) -> Iterable[str]:
        return [f"claim {self.claim}", *(f"cited {citation.path}" for citation in self.citations)]

    def summary(self) -> str:
        return f"{self.claim} {self.text}"


class ClaimAccepted(ClaimEvent, tag="claim_accepted", frozen=True):
    why: str
    user: str
    changes: str
    """A hash of the changes that were vouched for."""

    def summary(self) -> str:
        return f"{self.claim} {self.why}"


class ClaimRetired(ClaimEvent, tag="claim_retired", frozen=True):
    why: str

    def summary(self) -> str:
        return f"{self.claim} {self.why}"


class VerdictChanged(Event, tag="verdict_changed", frozen=True):
    """What was seen then, for replay. Present verdicts never come from these."""

    claim: ClaimId
    status: ClaimStatus
    reasons: list[str] = []
    paths: list[str] = []

    def keys(self) -> Iterable[str]:
        return [f"verdict {self.claim}"]

    def summary(self) -> str:
        return " ".join([self.claim, self.status, *self.reasons[:1]])


class FileRestored(Event, tag="file_restored", frozen=True):
    path: Name
    run: RunId

    def keys(self) -> Iterable[str]:
        return [f"restored {self.path}"]

    def summary(self) -> str:
        return f"{self.path} as in {self.run}"


EVENTS = (RunStarted, RunFinished, ManifestLogged, ClaimMade, ClaimAccepted, ClaimRetired, VerdictChanged, FileRestored)


def holds(folder: str, path: str) -> bool:
    """Whether a folder of outputs could hold a path. The root's folds only the files directly in it."""
    return "/" not in path if folder == "./" else folder.endswith("/") and path.startswith(folder)
