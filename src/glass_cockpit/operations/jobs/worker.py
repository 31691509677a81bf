"""The process that records jobs. It is given one job's file, or takes one job after another on stdin."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal

import msgspec
from msgspec import Struct

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import Checkout, as_name, as_path
from glass_cockpit.base.errors import explained
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.evidence.rerun.plan import is_needed
from glass_cockpit.evidence.rerun.repeat import Job
from glass_cockpit.operations.run import begin, complete
from glass_cockpit.project.view import Project

COMMAND = [sys.executable, "-P", "-m", "glass_cockpit.operations.jobs.worker"]

Status = Literal["running", "succeeded", "failed", "interrupted", "lost", "skipped", "blocked", "cancelled"]


class Order(Struct):
    root: str
    actor: Actor
    job: Job


class Outcome(Struct, frozen=True):
    status: Status
    run: str = ""
    detail: str = ""
    fix: str = ""

    @property
    def is_good(self) -> bool:
        return self.status in ("succeeded", "skipped")


def order_for(project: Project, job: Job) -> bytes:
    return msgspec.json.encode(Order(as_name(project.checkout.root), project.actor, job)) + b"\n"


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        sys.exit(_in_batch_job(sys.argv[1]) if sys.argv[1:] else _serve())
    sys.exit(1)


def _in_batch_job(file: str) -> int:
    """Each task of an array leaves its own outcome beside the job's file."""

    def report(outcome: Outcome) -> None:
        write_atomically(f"{file}.{os.environ.get('SLURM_JOB_ID')}.outcome", msgspec.json.encode(outcome))

    return 0 if _carry_out(read_bytes(file), report).is_good else 1


def _serve() -> int:
    with open(os.dup(0), "rb") as orders, open(os.dup(1), "wb", buffering=0) as parent:
        # The command must neither read our parent's pipe nor write to it.
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)

        def report(outcome: Outcome) -> None:
            # A run whose rerun was killed is still recorded.
            with suppress(BrokenPipeError):
                parent.write(msgspec.json.encode(outcome) + b"\n")

        gc.disable()
        for line in orders:
            _carry_out(line, report)
            gc.collect(0)
    return 0


def _carry_out(line: bytes, report: Callable[[Outcome], None]) -> Outcome:
    order = msgspec.json.decode(line, type=Order)
    project = Project(Checkout(as_path(order.root)), order.actor)
    try:
        outcome = _record(project, order.job, report)
    except Exception as error:
        known = explained(error)
        outcome = Outcome("failed", detail=project.redact(known.message), fix=known.fix)
    project.close()
    report(outcome)
    return outcome


def _record(project: Project, job: Job, report: Callable[[Outcome], None]) -> Outcome:
    if job.unless_fresh and not is_needed(project.ledger, job.unless_fresh):
        return Outcome("skipped", detail="its inputs came out the same")
    with _as_it_was(project.checkout, job):
        inputs = list(map(project.checkout.path, job.inputs))
        recording = begin(project, list(map(as_path, job.command)), inputs, job.origin)
        report(Outcome("running", recording.run))
        complete(project, recording, meanwhile=lambda: None)
    project.look_again()
    run = project.ledger.history.finished(recording.run)
    return Outcome(run.status if run else "lost", recording.run)


@contextmanager
def _as_it_was(checkout: Checkout, job: Job) -> Iterator[None]:
    with ExitStack() as undo:
        undo.callback(_use_environment, dict(os.environ))
        os.chdir(folder := checkout.path(job.directory))
        wanted = {**job.fallbacks, **os.environ, **job.variables, "PWD": folder}
        _use_environment({as_path(name): as_path(value) for name, value in wanted.items() if value is not None})
        for stream, name, mode in ((0, job.stdin, "rb"), (1, job.stdout, "wb")):
            if name:
                undo.callback(os.close, saved := os.dup(stream))
                undo.callback(os.dup2, saved, stream)
                if stream:
                    os.makedirs(os.path.dirname(checkout.path(name)), exist_ok=True)
                with open(checkout.path(name), mode) as file:
                    os.dup2(file.fileno(), stream)
        yield


def _use_environment(variables: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)


if __name__ == "__main__":
    main()
