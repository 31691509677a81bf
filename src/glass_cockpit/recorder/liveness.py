"""Whether the process that records a run still lives."""

import os
import sys


def process_birth(pid: int) -> str | None:
    """Tells a process from a later one with the same id. None if there is none, or only its zombie."""
    if sys.platform != "linux":
        import subprocess

        asked = ["ps", "-o", "stat=,lstart=", "-p", str(pid)]
        words = subprocess.run(
            asked, capture_output=True, text=True, env={"PATH": os.defpath, "TZ": "UTC"}
        ).stdout.split()
        return " ".join(words[1:]) if words and not words[0].startswith("Z") else None
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            state, *fields = file.read().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state == b"Z" else fields[18].decode()
