"""A recorded command behaves as it does without Cockpit."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time

import pytest
from rig import wait_for

COUNTS_SIGNALS = """
import signal, time
seen = []
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
    signal.signal(number, lambda number, _: seen.append(number))
print("ready", flush=True)
while not seen:
    time.sleep(0.01)
time.sleep(0.5)
print("signals:", len(seen))
"""


@pytest.fixture(params=[True, False], ids=["strace", "no-strace"])
def repo(repo, request):
    repo.use_strace(request.param)
    return repo


class Terminal:
    def __init__(self, repo, command):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 31, 97, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        take_terminal = lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)  # noqa: E731
        self.process = repo.start(command, **streams, start_new_session=True, preexec_fn=take_terminal)
        os.close(slave)
        self.screen = ""

    def expect(self, text):
        while text not in self.screen:
            assert select.select([self.master], [], [], 20)[0], self.screen
            self.screen += os.read(self.master, 4096).decode()

    def type(self, text):
        os.write(self.master, text.encode())


def last_status(repo):
    return repo.json("runs")["runs"][0]["status"]


def test_arguments_folder_streams_and_exit_status_pass_through(repo):
    repo.write("sub/main.py", "import os, sys\nprint(sys.argv[1:], os.listdir(), input())\nsys.exit('x' * 0 or 7)")
    done = repo.cockpit("run -- python main.py --json -- 'a b' ''", expect=7, cwd="sub", input="typed\n")
    assert done.stdout == "['--json', '--', 'a b', ''] ['main.py'] typed\n"
    assert "failed with exit status 7" in done.stderr


def test_the_summary_shows_what_can_be_cited(repo):
    repo.write("main.py", "open('out.json', 'w').write('{\"arm\": {\"acc\": 0.5}}')")
    done = repo.cockpit("run python main.py")
    assert done.stdout == ""
    assert "out.json#arm.acc = 0.5" in done.stderr
    assert ("strace" in done.stderr) == (repo.env["COCKPIT_STRACE"] == "1")


def test_bytes_and_order_of_output_are_kept(repo):
    repo.write("main.py", "import os\nfor n in range(200):\n    os.write(1 + n % 2, bytes([n]))")
    done = repo.call("sh -c 'cockpit run -- python main.py 2>&1'", text=False)
    assert done.stdout.startswith(bytes(range(200)))


def test_long_output_passes_whole_and_is_stored_as_head_and_tail(repo):
    done = repo.cockpit("run -- python -c \"print('first' + 'x' * 12_000_000 + 'last')\"")
    (stored,) = (repo.root / ".cockpit/local/runs").glob("*/output")
    assert len(done.stdout) == 12_000_010
    assert stored.stat().st_size <= 10 << 20
    assert (stored.read_bytes()[:5], stored.read_bytes()[-5:]) == (b"first", b"last\n")


def test_a_reader_that_leaves_ends_the_command(repo):
    assert repo.call("sh -c 'cockpit run -- yes | head -n 1'").stdout == "y\n"
    assert last_status(repo) == "failed"


def test_files_that_the_shell_redirects_are_an_input_and_an_output(repo):
    repo.write("in.txt", '{"v": 1}')
    repo.call("sh -c 'cockpit run -- cat < in.txt > out.json'")
    repo.claim()
    repo.write("in.txt", '{"v": 2}')
    assert repo.status() == "recheck"


def test_other_descriptors_stay_open(repo):
    assert repo.call("bash -c 'cockpit run -- cat <(echo through)'").stdout == "through\n"


def test_a_terminal_stays_a_terminal_and_pdb_works(repo):
    repo.write("main.py", "import os\nprint([*map(os.isatty, range(3))], *os.get_terminal_size())\nbreakpoint()\npass")
    terminal = Terminal(repo, "cockpit run -- python main.py")
    terminal.expect("(Pdb)")
    assert "[True, True, True] 97 31\r\n" in terminal.screen
    terminal.type("p 6 * 7\nc\n")
    terminal.expect("42")
    terminal.expect("succeeded")
    assert terminal.process.wait() == 0


def test_ctrl_c_is_delivered_once(repo):
    repo.write("main.py", COUNTS_SIGNALS)
    terminal = Terminal(repo, "cockpit run -- python main.py")
    terminal.expect("ready")
    terminal.type("\x03")
    terminal.expect("signals: 1")
    assert terminal.process.wait() == 0
    assert last_status(repo) == "interrupted"


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_to_cockpit_or_its_group_is_delivered_once(repo, send, number):
    repo.write("main.py", COUNTS_SIGNALS)
    process = repo.start("cockpit run -- python main.py", start_new_session=True)
    assert process.stdout.readline() == b"ready\n"
    send(process.pid, number)
    assert process.communicate()[0] == b"signals: 1\n"


@pytest.mark.parametrize(("name", "status"), [("TERM", "interrupted"), ("KILL", "interrupted"), ("SEGV", "failed")])
def test_death_by_a_signal_is_passed_on(repo, name, status):
    repo.cockpit(f"run -- sh -c 'kill -{name} $$'", expect=-signal.Signals[f"SIG{name}"])
    assert last_status(repo) == status


def test_nohup_still_protects_the_command(repo):
    assert repo.call("nohup cockpit run -- sh -c 'kill -HUP $$; echo alive'").stdout == "alive\n"


def test_a_run_is_running_and_then_lost_when_its_recorder_dies(repo):
    process = repo.start("cockpit run -- sh -c 'echo ready; exec sleep 30'", start_new_session=True)
    process.stdout.readline()
    assert last_status(repo) == "running"
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert last_status(repo) == "lost"
    (file,) = (repo.root / ".cockpit/events").iterdir()
    file.write_text(file.read_text().replace(f'"host":"{os.uname().nodename}"', '"host":"elsewhere"'))
    assert last_status(repo) == "running"


def test_a_daemon_neither_hangs_the_run_nor_breaks(repo):
    repo.write(
        "main.py",
        """
        import os, time
        if os.fork() == 0:
            os.setsid()
            for _ in range(2000):
                if not os.path.exists("go"):
                    print("waiting", flush=True)
                    time.sleep(0.01)
            open("done", "w").write(open("go").read())
        """,
    )
    repo.cockpit("run -- python main.py", timeout=15)
    time.sleep(0.1)
    repo.write("go", "on")
    wait_for(lambda: (repo.root / "done").exists() and repo.read("done") == "on")


def test_the_users_own_sitecustomize_and_path_are_intact(repo):
    repo.write("site/sitecustomize.py", "MARK = 'theirs'\n")
    repo.write("main.py", "import sys, sitecustomize\nprint(sitecustomize.MARK, sys.path, sorted(sys.modules))")
    bare = repo.call("python main.py", env={"PYTHONPATH": "site"})
    recorded = repo.cockpit("run -- python main.py", env={"PYTHONPATH": "site"})
    assert recorded.stdout.replace("'__future__', ", "") == bare.stdout.replace("'__future__', ", "")


def test_a_command_that_cannot_start_has_the_shells_exit_status(repo):
    repo.write("plain.txt", "")
    assert repo.refusal("run -- no-such-program", expect=127)["code"] == "command-not-found"
    assert repo.refusal("run -- ./plain.txt", expect=126)["code"] == "not-executable"
    assert repo.json("runs")["runs"] == []


def test_a_script_with_no_interpreter_line_runs_under_sh(repo):
    repo.write("go", "echo ran\n")
    (repo.root / "go").chmod(0o755)
    assert repo.cockpit("run -- ./go").stdout == "ran\n"


def test_a_run_inside_a_run_is_recorded_by_both(repo):
    repo.write("main.py", "open('out.json', 'w').write(open('in.txt').read())")
    repo.write("in.txt", '{"v": 1}')
    repo.run("sh -c 'cockpit run -- python main.py'")
    repo.write("in.txt", '{"v": 2}')
    assert [(run["status"], run["stale"]) for run in repo.json("runs")["runs"]] == [("succeeded", True)] * 2


def test_closed_streams_and_names_that_are_not_utf8(repo):
    repo.write("main.py", "import sys\nopen('out.json', 'w').write(open(sys.argv[1]).read())")
    repo.write(name := os.fsdecode(b"caf\xe9.txt"), '{"v": 1}')
    repo.call(
        ["sh", "-c", 'cockpit run -- python main.py "$0" <&- >&-', name], stderr=subprocess.PIPE, capture_output=False
    )
    repo.claim()
    repo.write(name, '{"v": 2}')
    assert repo.status() == "recheck"
