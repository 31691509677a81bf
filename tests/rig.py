"""A real git repository in a temporary home, driven through the real `cockpit` command."""

import functools
import glob
import json
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

COCKPIT = str(Path(sys.executable).with_name("cockpit"))


def require(present, what):
    """Skip a test whose program is missing. In CI nothing may be."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
    return present


@functools.cache
def find_python(version):
    pyenv = os.environ.get("PYENV_ROOT", os.path.expanduser("~/.pyenv"))
    for candidate in [shutil.which(f"python{version}"), *glob.glob(f"{pyenv}/versions/{version}.*/bin/python")]:
        asked = candidate and subprocess.run(
            [candidate, "-c", "import sys; print(sys.executable)"], capture_output=True
        )
        if asked and not asked.returncode:
            return os.path.realpath(asked.stdout.decode().strip())
    return None


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Repo:
    """`folder` holds the repository, a HOME and a `bin`. The environment is built from nothing."""

    def __init__(self, folder, name="repo", init=True):
        self.folder, self.root = Path(folder).resolve(), Path(folder).resolve() / name
        self.home, self.bin = self.folder / "home", self.folder / "bin"
        for path in (self.home, self.bin, self.root):
            path.mkdir(parents=True, exist_ok=True)
        programs = [os.path.dirname(found) for name in ("git", "strace", "node") if (found := shutil.which(name))]
        self.env = {
            "PATH": os.pathsep.join([str(self.bin), *programs, "/usr/bin", "/bin"]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "DOCKER_HOST": f"unix://{self.folder}/no-docker.sock",
            "COCKPIT_FLEET": str(self.folder / "fleet"),
        }
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        if not (self.bin / "python").exists():
            self.use_python(sys.executable)
            (self.bin / "cockpit").symlink_to(COCKPIT)
        if init:
            self.git("init -q -b main")
            (self.root / ".git/info").mkdir(exist_ok=True)
            (self.root / ".git/info/exclude").write_text("__pycache__/\n")

    def use_python(self, interpreter):
        (self.bin / "python").unlink(missing_ok=True)
        (self.bin / "python").symlink_to(os.path.realpath(interpreter))

    def use_version(self, version):
        self.use_python(require(find_python(version), f"Python {version}"))

    def use_strace(self, wanted):
        if wanted:
            require(shutil.which("strace"), "strace") if sys.platform == "linux" else pytest.skip("Linux only")
        self.env["COCKPIT_STRACE"] = str(int(wanted))

    def write(self, name, content):
        """Text is dedented. None deletes."""
        path = self.root / name
        if content is None:
            path.unlink()
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        assert old in self.read(name), f"{old!r} is not in {name}"
        (self.root / name).write_bytes(self.read(name).replace(old, new).encode())

    def call(self, command, expect=0, cwd=".", env=None, **options):
        words = shlex.split(command) if isinstance(command, str) else command
        options = {"capture_output": True, "text": True, "timeout": 120, **options}
        options |= {} if {"input", "stdin"} & options.keys() else {"stdin": subprocess.DEVNULL}
        done = subprocess.run(words, cwd=self.root / cwd, env=self.env | (env or {}), **options)
        assert expect is None or done.returncode == expect, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def start(self, command, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(shlex.split(command), cwd=self.root, env=self.env, **options)

    def git(self, arguments):
        return self.call(f"git {arguments}").stdout

    def commit(self):
        self.git("add -A")
        self.git("commit -qm work --allow-empty")

    def clone(self, options="", name="clone"):
        self.git(f"clone -q {options} file://{self.root} {self.folder / name}")
        return Repo(self.folder, name, init=False)

    def cockpit(self, arguments, expect=0, **options):
        done = self.call(f"cockpit {arguments}", expect, **options)
        assert "run " in arguments or "Traceback" not in done.stderr
        return done

    def json(self, arguments, expect=0, **options):
        return json.loads(self.cockpit(f"--json {arguments}", expect, **options).stdout, parse_constant=pytest.fail)

    def run(self, command, expect=0, **options):
        """Records a command, and returns the run as JSON."""
        return self.json(f"run -- {command}", expect, **options)

    def claim(self, cite="out.json#v", text="It holds", more=""):
        return self.json(f"claim {shlex.quote(text)} --cite {shlex.quote(cite)} {more}")["id"]

    def refusal(self, arguments, expect=1, **options):
        error = self.json(arguments, expect, **options)["error"]
        assert error["message"] and error["fix"]
        return error

    def claims(self):
        return self.json("claims")["claims"]

    def statuses(self):
        return [claim["status"] for claim in self.claims()]

    def status(self):
        (only,) = self.statuses()
        return only

    def reasons(self):
        return " | ".join(reason for claim in self.claims() for reason in claim["reasons"])

    def events(self):
        return self.json("log")["events"]

    def log_text(self):
        return "".join(file.read_text() for file in (self.root / ".cockpit/events").iterdir())
