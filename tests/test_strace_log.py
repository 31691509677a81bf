"""strace's log gives each file by its name, whatever that holds."""

import pytest

from glass_cockpit.recorder.strace import Strace
from glass_cockpit.recorder.strace_log import StraceLog


@pytest.mark.parametrize("name", ['a"b', 'a", [b', "a) = -1 ENOENT", "<a>\\\n", "O_CREAT \udcff"])
def test_a_name_that_looks_like_the_rest_of_its_line(repo, name):
    repo.use_strace(True)
    repo.write(f"{name}/{name}", "")
    log, folder = str(repo.folder / "log"), repo.root / name
    repo.call([*Strace({}).prefix(log), "cat", name, f"{name}2"], expect=1, cwd=name, text=False)
    seen = {(seen.kind, seen.path) for seen in StraceLog(log, str(folder), "").sightings()}
    assert seen >= {("read", f"{folder}/{name}"), ("absent", f"{folder}/{name}2")}
