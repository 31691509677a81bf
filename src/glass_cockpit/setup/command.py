"""Whether the wiring will find this Cockpit. It names `cockpit` and no path, since it is committed."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import metadata

from glass_cockpit.base.files import ancestors, is_under
from glass_cockpit.base.findings import Finding

_RUNNER_CACHE = re.compile(r"/(archive-v\d+|environments-v\d+|\.cache/pipx|pipx/\.cache|Caches/pipx)/")


def command_finding() -> Finding:
    is_passing = _is_in_a_cache(sys.prefix)
    folders = [folder for folder in os.get_exec_path() if not (is_passing and is_under(folder, sys.prefix))]
    if not (found := shutil.which("cockpit", path=os.pathsep.join(folders))):
        cause = "runs from a cache of uvx or pipx, and will not stay on PATH" if is_passing else "is not on PATH"
        return Finding("command", "fail", f"`cockpit` {cause}. The wiring is idle until it is installed.", _install())
    if not _is_ours(found):
        message = f"{found} is another program. The wiring is idle until this Cockpit comes first on PATH."
        return Finding("command", "fail", message, _install())
    in_environment = os.path.exists(f"{os.path.dirname(found)}/activate")
    caveat = ", so agents and git find it only while that environment is active" if in_environment else ""
    return Finding("command", "pass", f"`cockpit` is {found}{caveat}")


def _is_in_a_cache(environment: str) -> bool:
    is_tagged = any(os.path.exists(f"{folder}/CACHEDIR.TAG") for folder in ancestors(environment))
    return is_tagged or bool(_RUNNER_CACHE.search(environment))


def _is_ours(program: str) -> bool:
    """Asked as the git hooks ask it."""
    if os.path.realpath(program) == os.path.realpath(f"{sys.prefix}/bin/cockpit"):
        return True
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run([program, "hook", "--help"], input=b"", capture_output=True, timeout=10)
        return b"hook pre-push" in done.stdout
    return False


def _install() -> str:
    """From wherever this copy came."""
    origin = {}
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("glass-cockpit").read_text("direct_url.json") or "{}")
    source = ("git+" if "vcs_info" in origin else "") + origin.get("url", "git+URL")
    return f"{'uv tool' if shutil.which('uv') else 'pipx'} install {shlex.quote(f'glass-cockpit @ {source}')}"
