"""The events of the research record. In an update, None leaves a field as it was."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta

from glass_cockpit.base.ids import id_pattern
from glass_cockpit.evidence.events import ClaimId, RunId
from glass_cockpit.evidence.needs import Name
from glass_cockpit.log.event import Event, Record

StageId = Annotated[str, Meta(pattern=id_pattern("S"))]
TaskId = Annotated[str, Meta(pattern=id_pattern("T"))]
HypothesisId = Annotated[str, Meta(pattern=id_pattern("H"))]
PremiseId = Annotated[str, Meta(pattern=id_pattern("P"))]
DecisionId = Annotated[str, Meta(pattern=id_pattern("D"))]
NoteId = Annotated[str, Meta(pattern=id_pattern("N"))]
DiagramId = Annotated[str, Meta(pattern=id_pattern("G"))]

StageNeed = Literal["run", "claim", "report", "decision", "task"]
StageStatus = Literal["todo", "active", "done"]
TaskStatus = Literal["doing", "blocked", "done"]
HypothesisStatus = Literal["open", "verified", "refuted"]
PremiseStatus = Literal["open", "verified", "rejected"]
Risk = Literal["low", "medium", "high"]
NoteKind = Literal["note", "paper", "web", "table"]


class Stage(Record, frozen=True):
    id: StageId
    title: str
    deliverable: str = ""
    needs: list[StageNeed] = []
    sign_off: bool = False


class PlanSet(Event, tag="plan_set", frozen=True):
    title: str
    stages: list[Stage]

    def keys(self) -> Iterable[str]:
        return ["plan"]

    def summary(self) -> str:
        return f"{self.title}: {', '.join(stage.title for stage in self.stages)}"


class StageMoved(Event, tag="stage_moved", frozen=True):
    stage: StageId
    status: StageStatus

    def keys(self) -> Iterable[str]:
        return [f"stage {self.stage}"]

    def summary(self) -> str:
        return f"{self.stage} {self.status}"


class TaskUpdated(Event, tag="task_updated", frozen=True):
    task: TaskId
    title: str | None = None
    stage: StageId | None = None
    status: TaskStatus | None = None
    progress: Annotated[int, Meta(ge=0, le=100)] | None = None
    text: str | None = None
    why: str | None = None
    next: str | None = None
    runs: list[RunId] | None = None

    def keys(self) -> Iterable[str]:
        return [f"task {self.task}"]

    def summary(self) -> str:
        return " ".join(filter(None, [self.task, self.status, self.title, self.text]))


class HypothesisUpdated(Event, tag="hypothesis_updated", frozen=True):
    """Its claims add to the earlier ones, and one named again changes sides."""

    hypothesis: HypothesisId
    label: str | None = None
    status: HypothesisStatus | None = None
    supported_by: list[ClaimId] = []
    opposed_by: list[ClaimId] = []

    def keys(self) -> Iterable[str]:
        return [f"hypothesis {self.hypothesis}"]

    def summary(self) -> str:
        return " ".join(filter(None, [self.hypothesis, self.status, self.label, *self.supported_by, *self.opposed_by]))


class PremiseUpdated(Event, tag="premise_updated", frozen=True):
    """What rests on it, and its grounds, add to the earlier ones."""

    premise: PremiseId
    text: str | None = None
    risk: Risk | None = None
    status: PremiseStatus | None = None
    comment: str | None = None
    supports: list[str] = []
    grounds: dict[Name, str] = {}
    """Each file, and its hash then."""

    def keys(self) -> Iterable[str]:
        return [f"premise {self.premise}"]

    def summary(self) -> str:
        return " ".join(filter(None, [self.premise, self.status, self.text]))


class DecisionEvent(Event, frozen=True):
    decision: DecisionId

    def keys(self) -> Iterable[str]:
        return [f"decision {self.decision}"]


class DecisionAsked(DecisionEvent, tag="decision_asked", frozen=True):
    """A later one with the same id brings one of Cockpit's own up to date."""

    question: str
    options: Annotated[list[str], Meta(min_length=2, max_length=5)]
    kind: Literal["question", "broken", "loop", "foreign"] = "question"
    recommendation: int = 0
    reason: str = ""
    grounds: list[str] = []
    task: str = ""
    path: str = ""
    """The file that broke claims, or the script of a loop."""
    digest: str = ""
    """The version that broke them, or the keys of the foreign commands that it would allow."""
    values: dict[str, list[int | float]] = {}
    """How a loop's values moved."""

    def keys(self) -> Iterable[str]:
        about = f"{self.kind} {self.path or self.task}"
        return [f"decision {self.decision}", f"asked {self.decision}", f"decisions {about}"]

    def summary(self) -> str:
        return f"{self.decision} {self.question}"


class DecisionAnswered(DecisionEvent, tag="decision_answered", frozen=True):
    choice: Annotated[int, Meta(ge=1, le=5)]
    comment: str = ""
    digest: str = ""
    """The version of the file that the answer is about."""
    saved: str = ""
    """Tells that version from the same one, saved again in this checkout."""

    def summary(self) -> str:
        return f"{self.decision} option {self.choice} {self.comment}"


class DecisionClosed(DecisionEvent, tag="decision_closed", frozen=True):
    note: str = ""

    def keys(self) -> Iterable[str]:
        return [f"decision {self.decision}", f"closed {self.decision}"]

    def summary(self) -> str:
        return f"{self.decision} {self.note}"


class NoteWritten(Event, tag="note_written", frozen=True):
    note: NoteId
    kind: NoteKind
    title: str
    text: str = ""
    url: Annotated[str, Meta(pattern=r"\A(|https?://\S+)\Z")] = ""

    def keys(self) -> Iterable[str]:
        return [f"note {self.note}"]

    def summary(self) -> str:
        return f"{self.note} {self.title}"


class DiagramDrawn(Event, tag="diagram_drawn", frozen=True):
    diagram: DiagramId
    document: dict[str, Any]
    paths: dict[str, Name] = {}

    def keys(self) -> Iterable[str]:
        return [f"diagram {self.diagram}"]

    def summary(self) -> str:
        return self.diagram


class CardsLinked(Event, tag="cards_linked", frozen=True):
    source: str
    target: str
    label: str = ""
    removed: bool = False

    def keys(self) -> Iterable[str]:
        return ["links"]

    def summary(self) -> str:
        return f"{self.source} {'unlinked from' if self.removed else '→'} {self.target} {self.label}"


class CardMoved(Event, tag="card_moved", frozen=True):
    card: str
    x: float
    y: float

    def keys(self) -> Iterable[str]:
        return [f"position {self.card}"]

    def summary(self) -> str:
        return self.card


class CardRemoved(Event, tag="card_removed", frozen=True):
    card: str

    def keys(self) -> Iterable[str]:
        return [f"removed {self.card}"]

    def summary(self) -> str:
        return self.card


EVENTS = (
    *(PlanSet, StageMoved, TaskUpdated, HypothesisUpdated, PremiseUpdated),
    *(DecisionAsked, DecisionAnswered, DecisionClosed),
    *(NoteWritten, DiagramDrawn, CardsLinked, CardMoved, CardRemoved),
)
