"""What Cockpit knows of well-known programs, by name."""

import os
import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHELLS = _names("sh bash dash zsh ksh ash")
SHELL_LINE_FLAG = r"-[a-z]*c[a-z]*"
"""`-c`, alone or among other flags. The word after it is a shell line."""
MAKES = _names("make gmake")
# They start another program, which is somewhere among their arguments.
LAUNCHERS = _names(
    "uv uvx poetry pipenv pdm hatch pixi rye conda mamba micromamba pyenv env time timeout nice ionice nohup stdbuf"
    " xargs exec command taskset numactl setsid flock caffeinate xvfb-run mpirun mpiexec srun cockpit sudo"
)
# Libraries call these to learn about the machine.
REPORTERS = _names(
    "uname hostname lscpu nproc getconf sysctl sw_vers ldconfig nvidia-smi fc-list lsb_release file stty"
)
# They read only the files that they are given.
UTILITIES = REPORTERS | _names(
    "[ [[ : . awk base64 basename bc bzip2 cat cd chmod cmp comm cp curl cut date dd df diff dirname du echo egrep"
    " eval exit export expr false fgrep find fold gawk grep gunzip gzip head id join jq kill ln ls md5sum mkdir"
    " mkfifo mktemp mv nl od paste printenv printf ps pwd read readlink realpath rev rm rmdir sed seq set sha1sum"
    " sha256sum shasum shuf sleep sort source split stat sync tac tail tar tee test touch tput tr true tty type"
    " umask uniq unzip wait wc wget which whoami xz yes yq zcat zip zstd"
    " bunzip2 bzcat cksum clear column expand fmt getopt gsed pigz rsync strings truncate unxz xxd xzcat zstdcat"
)
# What `shell.py` and `makefile.py` list as commands, though no program starts.
SYNTAX = _names("< > >> for wildcard")
LOOKS_THROUGH_FOLDERS = _names("ls find du tar zip")
# Another process, outside the run, opens files on their behalf.
DELEGATES = _names("docker docker-compose podman nerdctl kubectl ssh srun sbatch bazel gradle psql mysql ollama")
# Debuggers and profilers need ptrace for themselves, and setuid has no effect under it.
UNTRACEABLE = _names(
    "sudo su doas pkexec gdb lldb strace ltrace rr perf valgrind py-spy austin nsys ncu cuda-gdb compute-sanitizer"
    " apptainer singularity podman fusermount fusermount3"
)
PYTHON_TOOLS = _names("pytest py.test coverage torchrun accelerate deepspeed jupyter papermill ipython")


def program_name(path: str) -> str:
    return os.path.basename(path)


def is_python(name: str) -> bool:
    return bool(re.fullmatch(r"(?i:python|pypy)[\d.]*t?", name))
