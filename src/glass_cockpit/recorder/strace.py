"""Starting a command under strace."""

import os
import subprocess
from collections.abc import Mapping

from glass_cockpit.base.files import which

SWITCH = "COCKPIT_STRACE"

# Not stat: there are too many. set_robust_list is a new thread's first call, and until a traced
# call comes the thread stops at every other, which made a thread pool five times slower.
_CALLS = (
    "?open,openat,?openat2,?creat,execve,?rename,?renameat,?renameat2,?link,linkat,?unlink,unlinkat,?rmdir,"
    "?symlink,symlinkat,"
    "?chmod,fchmodat,?mkdir,mkdirat,?access,faccessat,?faccessat2,chdir,fchdir,clone,?clone3,?fork,?vfork,set_robust_list"
)
# -DD: without it a daemon hangs the run, and SIGTERM is swallowed.
_OPTIONS = ("-DD", "-f", "--seccomp-bpf", "-qq", "-y", "-ttt", "-s", "0", "-e", "signal=none", "-e", f"trace={_CALLS}")


class Strace:
    """Tries strace on a trivial command in the background, since a container or a debugger may forbid it."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._program = which("strace") if environment.get(SWITCH) != "0" else None
        self._trial = None
        if self._program:
            command = [self._program, *_OPTIONS[1:], "-o", os.devnull, self._program, "-V"]
            quiet = subprocess.DEVNULL
            self._trial = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE)

    def prefix(self, log: str) -> list[str]:
        """What goes before the command. Empty where strace cannot be used."""
        if not (self._program and self._trial):
            return []
        complaint = self._trial.communicate()[1]
        return [] if complaint or self._trial.returncode else [self._program, *_OPTIONS, "-o", log, "--"]
