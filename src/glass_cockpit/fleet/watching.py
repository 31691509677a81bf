"""Far hosts for open pages: asked in the background, so that no page waits for a slow one."""

import threading
import time

from glass_cockpit.fleet import far
from glass_cockpit.fleet.far import Reading
from glass_cockpit.fleet.folder import Fleet, Host
from glass_cockpit.fleet.probe import Request

_ASK_EVERY, _TOO_OLD, _WORTH_A_WAIT = 8, 60, 0.5


class _Call(threading.Thread):
    def __init__(self, fleet: Fleet, host: Host, request: Request, before: _Call | None) -> None:
        super().__init__(daemon=True)
        self.fleet, self.question, self.began = fleet, (host, request), time.time()
        is_same = before and before.question == self.question
        self.answer: tuple[Reading, float] | None = before.answer if before and is_same else None
        """The latest to this question, and when it came."""

    def run(self) -> None:
        self.answer = far.ask(self.fleet, *self.question), time.time()

    def fresh(self, seconds: float) -> Reading | None:
        return answer[0] if (answer := self.answer) and time.time() - answer[1] < seconds else None


class FarWatch:
    def __init__(self) -> None:
        self._calls: dict[str, _Call] = {}
        self._lock = threading.Lock()

    def ask(self, fleet: Fleet, host: Host, request: Request) -> Reading:
        """One connection a host at a time. All pages share its answers, so each has every detail."""
        request = {**request, "detail": True}
        with self._lock:
            call = self._calls.get(host.id)
            if not call or not (call.is_alive() or (call.question == (host, request) and call.fresh(_ASK_EVERY))):
                call = self._calls[host.id] = _Call(fleet, host, request, call)
                call.start()
        if not call.fresh(_TOO_OLD):
            call.join(max(0, call.began + _WORTH_A_WAIT - time.time()))
        reading = call.fresh(_TOO_OLD) if call.question[0] == host else None
        return reading or far.last_reading(fleet, host, "waiting for its answer")
