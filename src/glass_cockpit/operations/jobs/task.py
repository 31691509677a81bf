"""What both ways of running jobs share: a job's place among the others, and being told to stop."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from glass_cockpit.evidence.rerun.repeat import Job
from glass_cockpit.operations.jobs.worker import Outcome

BEHIND_A_FAILURE = Outcome("blocked", detail="it is behind a failure")
NOT_STARTED = Outcome("cancelled", detail="it had not started")


class Task(NamedTuple):
    """Other tasks are named by their places in the plan, and come earlier in it."""

    job: Job
    after: Sequence[int] = ()
    """These must have succeeded."""
    apart_from: Sequence[int] = ()
    """These must have ended."""


Report = Callable[[int, Outcome], None]


@contextmanager
def stop_requests(numbers: Sequence[int]) -> Iterator[list[int]]:
    """Meanwhile, these signals only add to the list. What `nohup` ignores stays ignored."""
    received: list[int] = []
    wanted = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in wanted}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
