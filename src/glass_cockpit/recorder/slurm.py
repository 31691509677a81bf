"""Every call to Slurm's programs."""

import os
import shlex
import subprocess
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import which

_PROGRAMS = ("sbatch", "squeue", "scancel", "scontrol")
# A person's defaults for these programs would hide jobs, or make a call wait.
_MISLEADING = ("SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_ARRAY_INX")
_WAIT_SECONDS = 120
_STATUS_WAIT_SECONDS = 3


def require_slurm() -> None:
    if missing := [program for program in _PROGRAMS if not which(program)]:
        message = f"Slurm's {missing[0]} is not on PATH. Nothing was run."
        raise CockpitError(
            "slurm-missing", message, "Run this on a login node of the cluster, or leave out --on slurm."
        )
    if (clusters := _chosen_clusters()) == "all" or "," in clusters:
        # sbatch would pick one, and the job's number would be taken for a job on each of the others.
        message = f"Jobs can go to one cluster only, and the environment names {clusters}. Nothing was run."
        raise CockpitError("slurm-several-clusters", message, "Set SLURM_CLUSTERS=NAME, and unset SBATCH_CLUSTERS.")


def submit(command: Sequence[str], options: Sequence[str]) -> str:
    """The job's id. It is held until it is released."""
    said = _call(["sbatch", *options, "--parsable", "--hold"], f"#!/bin/sh\nexec {shlex.join(command)}\n")
    if not (job := (said.split() or [""])[-1].partition(";")[0]).isdigit():
        raise CockpitError("slurm-refused", "sbatch queued no job. Nothing was run.", "Correct --sbatch.")
    return job


def release(jobs: Collection[str]) -> None:
    _call(["scontrol", "release", ",".join(jobs)])


def cancel(jobs: Collection[str]) -> None:
    if jobs:
        _call(["scancel", "--quiet", *jobs])


def own_queue() -> dict[str, str]:
    """This user's jobs that have not ended, each with its state and why it waits. An array counts as one."""
    rows = _squeue("--all", f"--user={os.getuid()}", "--format=%F %T %r")
    return {job: state for job, _, state in (row.partition(" ") for row in rows)}


def ending(job: str) -> str:
    """Such as `CANCELLED` or `TIMEOUT`. Empty once Slurm has forgotten the job."""
    with suppress(CockpitError):
        states = _squeue("--states=all", f"--jobs={job}", "--format=%T")
        return next((state for state in states if state != "COMPLETED"), "")
    return ""


def has_ended(job: str, age_seconds: float) -> bool:
    """Whether Slurm says so, of a job as `liveness.current_job` names it. It is asked at most every two seconds."""
    cluster, _, number = job.rpartition(" ")
    # A job that began after the queue was last listed would be missing from it.
    queued = _queued(int(time.monotonic() / 2), job if age_seconds < 10 else "") if cluster == _cluster() else None
    return queued is not None and number not in queued


@cache
def _cluster() -> str | None:
    with suppress(CockpitError):
        settings = (
            row.split() for row in _call(["scontrol", "show", "config"], wait=_STATUS_WAIT_SECONDS).splitlines()
        )
        return next((words[-1] for words in settings if words[:1] == ["ClusterName"]), None)
    return None


@cache
def _queued(*_occasion: object) -> set[str] | None:
    with suppress(CockpitError):
        return set(_squeue("--all", "--format=%A", wait=_STATUS_WAIT_SECONDS))
    return None


def _squeue(*options: str, wait: float = _WAIT_SECONDS) -> list[str]:
    """Its rows. With SLURM_CLUSTERS, a line that names the cluster may come first."""
    rows = _call(["squeue", "--noheader", *options], wait=wait).splitlines()
    return [row.strip() for row in rows if row.strip() and not row.startswith("CLUSTER: ")]


def _chosen_clusters() -> str:
    return os.environ.get("SBATCH_CLUSTERS") or os.environ.get("SLURM_CLUSTERS", "")


def _call(command: Sequence[str], stdin: str = "", wait: float = _WAIT_SECONDS) -> str:
    """In a group of its own, so that Ctrl-C cannot cut off the id of a job that was queued."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_MISLEADING)}
    if cluster := _chosen_clusters():
        # Otherwise only sbatch would go there, and the job's number would be taken for one here.
        environment["SLURM_CLUSTERS"] = cluster
    try:
        done = subprocess.run(
            command, input=os.fsencode(stdin), capture_output=True, env=environment, timeout=wait, process_group=0
        )
    except OSError, subprocess.TimeoutExpired:
        raise CockpitError("slurm-silent", f"{command[0]} did not answer.", "sinfo") from None
    if done.returncode:
        said = " ".join(os.fsdecode(done.stderr).replace(f"{command[0]}: ", "").replace("error: ", "").split())
        fix = "Correct --sbatch 'OPTIONS'; `sinfo` shows whether the cluster is up, and its partitions."
        raise CockpitError("slurm-refused", f"{command[0]} refused: {said.rstrip('.')}.", fix)
    return os.fsdecode(done.stdout)
