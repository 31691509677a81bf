"""One project's board: its latest snapshot, kept fresh while anyone is looking, and its replay."""

import asyncio
import os
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from glass_cockpit.base.actor import COCKPIT, Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.log.index import Position
from glass_cockpit.project.chains import Recorded
from glass_cockpit.project.gate import log_verdicts
from glass_cockpit.project.moments import Moment, just_after, moment_at, step_named
from glass_cockpit.project.replay import Past
from glass_cockpit.project.view import Project
from glass_cockpit.web.pages import error_json
from glass_cockpit.web.panel import event_line
from glass_cockpit.web.snapshot import Snapshot, take_snapshot
from glass_cockpit.web.streams import Events
from glass_cockpit.web.watching import Watcher, folders_to_watch

# Another host's writes to a shared disk raise no event, so the board also looks now and then.
_LEAST_IDLE_SECONDS, _IDLE_SHARE = 10, 0.003
# A job that writes without pause gets this share of a core spent on it, after a first burst.
_BUSY_SHARE, _BURST_SECONDS = 0.25, 3.0


class Board:
    def __init__(self, root: str) -> None:
        self.root = root
        self.replay = Replay(self)
        self._snapshot: Snapshot | None = None
        self._renewed = asyncio.Event()
        self._watcher = Watcher()
        self._viewers = 0
        self._task: asyncio.Task[None] | None = None
        self._known: dict[str, Recorded] = {}
        self._evidence: set[str] = set()
        self._hashing: threading.Thread | None = None

    def project(self, actor: Actor | None = None) -> closing[Project]:
        """One look, for one thread."""
        return closing(Project(Checkout(self.root), actor or Actor(COCKPIT)))

    def stir(self) -> None:
        self._watcher.stirred.set()

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        self._viewers += 1
        self._task = self._task or asyncio.create_task(self._keep_fresh())
        try:
            yield
        finally:
            self._viewers -= 1
            if not self._viewers:
                self._task.cancel()
                self._watcher.stop()
                self._task, self._snapshot, self._watcher, self._known = None, None, Watcher(), {}

    async def updates(self) -> Events:
        """The whole board, then what changes."""
        sent = None
        async with self.watched():
            while True:
                if self._snapshot is sent or not (latest := self._snapshot):
                    await self._renewed.wait()
                else:
                    yield "board", latest.since(sent)
                    sent = latest

    async def _keep_fresh(self) -> None:
        credit, since = _BURST_SECONDS, time.monotonic()
        while True:
            self._watcher.stirred.clear()
            began = time.monotonic()
            self._publish(await asyncio.to_thread(self._look, asyncio.get_running_loop()))
            await self._watcher.follow(await asyncio.to_thread(folders_to_watch, Checkout(self.root), self._evidence))
            now = time.monotonic()
            credit, since = min(_BURST_SECONDS, credit + (now - since) * _BUSY_SHARE) - (now - began), now
            await asyncio.sleep(min(1, -credit / _BUSY_SHARE))
            credit = max(credit, -_BUSY_SHARE)
            with suppress(TimeoutError):
                async with asyncio.timeout(min(60, max(_LEAST_IDLE_SECONDS, (now - began) / _IDLE_SHARE))):
                    await self._watcher.stirred.wait()

    def _publish(self, snapshot: Snapshot) -> None:
        if not self._snapshot or snapshot[1:] != self._snapshot[1:]:
            self._snapshot, renewed, self._renewed = snapshot, self._renewed, asyncio.Event()
            renewed.set()

    def _look(self, loop: asyncio.AbstractEventLoop) -> Snapshot:
        """If the project cannot be read, the last board stays, marked as out of date."""
        try:
            with self.project() as project:
                if project.has_log:
                    self._follow_log(project, loop)
                snapshot = take_snapshot(
                    project, self._known, steps=project.log.index.total() if project.has_log else 0
                )
                self._evidence = _evidence_of(project, snapshot, self._known)
                return snapshot
        except Exception as error:
            last = self._snapshot or Snapshot("", {}, {}, {"steps": 0})
            return last._replace(facts=last.facts | {"trouble": error_json(error)})

    def _follow_log(self, project: Project, loop: asyncio.AbstractEventLoop) -> None:
        # `git add` fails if a file that it has listed goes, and nobody asked for this write.
        project.log.index.spares_files = True
        git = project.checkout.git
        # While git is switching branches, the files are of neither.
        if not (git and os.path.exists(f"{git.git_dir}/index.lock")):
            with suppress(OSError):
                log_verdicts(project)
        is_unhashed = any(c.kind == "unhashed" for verdict in project.verdicts(hurried=True) for c in verdict.changes)
        if is_unhashed and not (self._hashing and self._hashing.is_alive()):
            self._hashing = threading.Thread(target=self._hash_large_inputs, args=[loop], daemon=True)
            self._hashing.start()

    def _hash_large_inputs(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(CockpitError, OSError, RuntimeError):
            with self.project() as project:
                project.verdicts()
            loop.call_soon_threadsafe(self.stir)


def _evidence_of(project: Project, snapshot: Snapshot, known: dict[str, Recorded]) -> set[str]:
    """The files that the cards rest on, whether or not git sees them."""
    inputs = {name for run in snapshot.cards.keys() & known.keys() for name in known[run].inputs}
    folders = {f"{name}/" for name in inputs if "." not in os.path.basename(name)}
    return inputs | folders | {cited.path for v in project.verdicts(hurried=True) for cited in v.citations}


class Replay:
    """Keeps one view of the past, since a step from it costs little. SQLite ties that view to one thread."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._thread = ThreadPoolExecutor(1)
        self._past: Past | None = None
        self._position: Position | None = None
        self._known: dict[str, Recorded] = {}
        self._sent: deque[Snapshot] = deque(maxlen=3)

    async def at[T](self, when: int | str, work: Callable[[Past, Moment], T]) -> T:
        """`when` is a step, or a moment's name."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, lambda: work(*self._move(when)))

    async def board(self, when: int | str, version: str) -> dict[str, Any]:
        """For a page that has the snapshot with that version."""

        def changes(past: Past, moment: Moment) -> dict[str, Any]:
            lead = next((e for e in reversed(moment.events) if e.actor != COCKPIT), moment.events[-1])
            steps = {"step": moment.step, "previous": moment.step - len(moment.events)}
            snapshot = take_snapshot(past, self._known, **steps, event=event_line(lead), at=moment.name)
            old = next((sent for sent in self._sent if sent.version == version), None)
            self._sent.append(snapshot)
            return snapshot.since(old)

        return await self.at(when, changes)

    def _move(self, when: int | str) -> tuple[Past, Moment]:
        # Taken out meanwhile, so that a move that fails half way is not built on.
        past, self._past = self._past, None
        if not past or past.log.index.position() != self._position:
            with self._board.project() as project:
                if not project.has_log:
                    raise Refused("moment-not-found", "This project has no log to replay.", "cockpit run -- COMMAND")
                past = Past(project)
            self._position = past.log.index.position()
        index = past.log.index
        moment = moment_at(index, when if isinstance(when, int) else step_named(index, when))
        self._past = past.move_to(just_after(moment.events[-1]))
        return past, moment
