"""What runs on an agent's every turn: the Stop hook, MCP calls and the handoff."""

import json
import random
import shutil
import subprocess
import time
from dataclasses import dataclass, field

from scene import NewScene, Scene, cockpit_study, dvc_study, edit_grader, long_history
from timing import Report, Timed, race

CHECKPOINT = "cockpit checkpoint --agent a --done 'One more stage holds' --next 'The next stage' --verified {run}"


class Server:
    def __init__(self, scene: Scene) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(["cockpit", "mcp"], cwd=scene.root, env=scene.env, stdin=pipe, stdout=pipe)
        client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
        self.ask("initialize", client)
        self._send({"method": "notifications/initialized"})
        self.tools = self.ask("tools/list", {})

    def _send(self, message: dict) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method: str, params: dict) -> str:
        self._send({"id": 1, "method": method, "params": params})
        return self.process.stdout.readline().decode()

    def peak_megabytes(self) -> float:
        """With its idle worker. Linux only."""
        tasks = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True).stdout.split()
        lines = (line for pid in [self.process.pid, *tasks] for line in open(f"/proc/{pid}/status"))  # noqa: SIM115
        return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024

    def stop(self) -> None:
        self.process.communicate()


@dataclass
class TimedCall(Timed):
    """`command` is a tool."""

    server: Server | None = None
    arguments: dict = field(default_factory=dict)

    def once(self, turn: int) -> float:
        # An agent thinks between calls, and the next worker starts meanwhile.
        time.sleep(0.4)
        began = time.perf_counter()
        said = self.server.ask("tools/call", {"name": self.command, "arguments": self.arguments})
        seconds = time.perf_counter() - began
        assert self.proof in said, f"{self.command}: {said[-2000:]}"
        time.sleep(0.4 * (self.command == "cockpit_run"))
        return seconds


def blocking_stop(scene: Scene, broken: int) -> Timed:
    """Its count is forgotten each time, so that every call finds the change and blocks."""
    forget = scene.root / ".cockpit/local/turns"
    return Timed(
        scene,
        "cockpit hook stop --client claude",
        f"broke {broken} claims",
        prepare=lambda _: shutil.rmtree(forget, True),
    )


def stop_hook(new: NewScene, report: Report) -> None:
    small, theirs = cockpit_study(new(), 50), dvc_study(new(), 50)
    large = long_history(new(), small)
    for scene in (small, large, theirs):
        edit_grader(scene)
    few, many, dvc = blocking_stop(small, 10), blocking_stop(large, 200), Timed(theirs, "dvc status", "s45:")
    race([few, many, dvc], 11)
    report.ratio("Stop hook, blocking, 50 runs and claims", few, dvc, "`dvc status`", 0.15)
    report.ratio("Stop hook, blocking, 100,000 events", many, few, "at 50 runs", 3)
    server = Server(large)
    for tool in ("cockpit_overview", "cockpit_check", "canvas_list") * 5:
        assert "recheck" in server.ask("tools/call", {"name": tool})
    report.amount("Memory of the MCP server, 100,000 events", server.peak_megabytes(), "MB", 300)
    server.stop()


def mcp_calls(new: NewScene, report: Report) -> None:
    scene = cockpit_study(new(), 50)
    edit_grader(scene)
    scene.call("cockpit start Measure --agent a")
    server = Server(scene)
    report.amount("MCP `tools/list`", len(server.tools.encode()) / 1000, "KB", 14)
    calls = [
        ("cockpit_overview", {}, "overview", "10 recheck", 0),
        ("cockpit_check", {}, "check", "10 claims", 1),
        ("cockpit_decisions", {}, "decisions", "broke 10 claims", 0),
        ("canvas_search", {"query": "s45"}, "canvas search s45", "recheck", 0),
        ("cockpit_handoff", {"action": "resume"}, "resume", "Measure", 0),
        ("cockpit_claim", {"text": "Holds", "cite": ["out/s1.json#v"]}, "claim Holds --cite out/s1.json#v", "valid", 0),
        ("cockpit_run", {"command": "python use_steady.py s1"}, "run -- python use_steady.py s1", "succeeded", 0),
    ]
    for tool, arguments, command, proof, status in calls:
        call, cli = (
            TimedCall(scene, tool, proof, server=server, arguments=arguments),
            Timed(scene, f"cockpit {command}", proof, status),
        )
        race([call, cli], 5)
        report.ratio(f"MCP `{tool}`", call, cli, "its command", 1)
    server.stop()


def with_checkpoints(scene: Scene, total: int) -> str:
    """Copies of one real checkpoint, fifty to a file. Gives the command that makes another."""
    run = json.loads(scene.call("cockpit runs --json"))["runs"][4]["id"]
    scene.call("cockpit start Measure --agent a")
    scene.call(command := CHECKPOINT.format(run=run))
    first = json.loads(scene.call("cockpit log --json --type handoff_checkpointed"))["events"][0]
    dice = random.Random(0)
    copies = [first | {"clock": first["clock"] + n, "id": f"{dice.getrandbits(128):032x}"} for n in range(1, total)]
    for start in range(0, len(copies), 50):
        lines = "".join(json.dumps(event) + "\n" for event in copies[start : start + 50])
        scene.write(f".cockpit/events/{dice.getrandbits(96):024x}.jsonl", lines)
    time.sleep(1.1)
    scene.commit()
    edit_grader(scene)
    return command


def handoff(new: NewScene, report: Report) -> None:
    small, large, theirs = cockpit_study(new(), 50), cockpit_study(new(), 50), dvc_study(new(), 50)
    edit_grader(theirs)
    commands = [with_checkpoints(scene, total) for scene, total in ((small, 10), (large, 10_000))]
    few, many = (Timed(scene, "cockpit resume", "score() changed") for scene in (small, large))
    status, dvc = Timed(small, "cockpit status", "score() changed since"), Timed(theirs, "dvc status", "s45:")
    race([few, many, status, dvc], 11)
    report.ratio("`resume`, a stale check among 50 runs", few, dvc, "`dvc status`", 0.15)
    report.ratio("`status`, with that resume", status, dvc, "`dvc status`", 0.15)
    report.ratio("`resume`, 10,000 checkpoints", many, few, "after ten", 3)
    peak = many.megabytes
    assert len(large.call("cockpit resume")) < 4000
    assert (large.root / ".cockpit/HANDOFF.md").read_text().count("One more stage holds") == 10_000
    short, long = (Timed(scene, command, "attempted") for scene, command in zip((small, large), commands, strict=True))
    race([short, long], 11)
    report.ratio("`checkpoint`, 10,000 checkpoints", long, short, "after ten", 3)
    report.amount("Peak memory, 10,000 checkpoints", max(peak, long.megabytes), "MB", 300)


GROUPS = (stop_hook, mcp_calls, handoff)
