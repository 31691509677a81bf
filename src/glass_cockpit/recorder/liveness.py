"""Telling processes apart: whether a run's recorder still lives, and what started it."""

import os
import sys
from contextlib import suppress
lazy import subprocess

lazy from glass_cockpit.recorder.slurm import has_ended

_LAUNCHERS = ("sh", "bash", "dash", "zsh", "xargs", "make")


def launching_script() -> str:
    """Names the script that started us, on Linux. A shell at a prompt gives each command a group of its own."""
    parent = os.getppid()
    with suppress(OSError):
        is_launcher = os.path.basename(os.readlink(f"/proc/{parent}/exe")) in _LAUNCHERS
        # One that takes its commands from a pipe is an agent's own shell.
        with open(f"/proc/{parent}/cmdline", "rb") as file:
            has_script = any(word and not word.startswith(b"-") for word in file.read().split(b"\0")[1:])
        if is_launcher and has_script and os.getpgid(parent) == os.getpgrp():
            return f"{parent} {process_birth(parent)}"
    return ""


def current_job() -> str:
    """The cluster and id of the Slurm job that we are in, if any."""
    cluster, job = os.environ.get("SLURM_CLUSTER_NAME"), os.environ.get("SLURM_JOB_ID")
    return f"{cluster} {job}" if cluster and job else ""


def job_has_ended(job: str, age_seconds: float) -> bool:
    """For a recorder on another host, of which only Slurm can tell."""
    return bool(job) and has_ended(job, age_seconds)


def process_birth(pid: int) -> str | None:
    """Tells a process from a later one with the same id. None if there is none, or only its zombie."""
    if sys.platform != "linux":
        asked = ["ps", "-o", "stat=,lstart=", "-p", str(pid)]
        words = subprocess.run(
            asked, capture_output=True, text=True, env={"PATH": os.defpath, "TZ": "UTC"}
        ).stdout.split()
        return " ".join(words[1:]) if words and not words[0].startswith("Z") else None
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            state, *fields = file.read().rpartition(b")")[2].split()
    except FileNotFoundError, ProcessLookupError:
        return None
    return None if state == b"Z" else fields[18].decode()
