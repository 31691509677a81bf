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


def test_a_program_that_a_thread_execs_is_seen(repo):
    repo.use_strace(True)
    repo.write("data", "")
    repo.call("cp /bin/cat tool")
    code = "import os, threading; threading.Thread(target=os.execv, args=('tool', ['tool', 'data'])).start()"
    repo.call([*Strace({}).prefix(log := str(repo.folder / "log")), "python", "-c", code])
    seen = {(seen.kind, seen.path) for seen in StraceLog(log, str(repo.root), "").sightings()}
    assert seen >= {("read", f"{repo.root}/tool"), ("read", f"{repo.root}/data")}


def test_a_process_that_gets_the_id_of_an_earlier_git_is_not_taken_for_it(tmp_path):
    lines = [
        "1 1.0 vfork( <unfinished ...>",
        '2 1.1 execve("/bin/git", [...], 0x1) = 0',
        "1 1.2 <... vfork resumed>) = 2",
        '2 1.3 open("/p/by-git", O_RDONLY) = 3',
        '1 1.4 chdir("/p/inner") = 0',
        "1 2.0 vfork( <unfinished ...>",
        '2 2.1 open("data", O_RDONLY) = 3',
        "1 2.2 <... vfork resumed>) = 2",
    ]
    (tmp_path / "log").write_text("\n".join(lines))
    assert [seen.path for seen in StraceLog(str(tmp_path / "log"), "/p", "").sightings()] == ["/p/inner/data"]
