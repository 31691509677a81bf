"""Every command that writes, each with a project in which it has work to do."""

import json
import shutil
import subprocess
from typing import NamedTuple

from session_rig import Sessions

EVAL = "import json, grade\njson.dump({'acc': grade.score()}, open('results.json', 'w'))\n"
BREAK, LOG = "sed -i s/73/70/ grade.py", "cockpit new log work && echo Done | tee -a session-logs/*-work.md"
INIT, IDEA = "cockpit init", "cockpit fleet idea new Maps"
# A command, and the shell line that comes before it. $CLAIM is the project's one claim.
SCENES = {
    "run -- python eval.py": "",
    "claim Holds --cite results.json#acc": "",
    "accept $CLAIM --why Harmless": BREAK,
    "retire $CLAIM --why Wrong": "",
    "rerun": BREAK,
    "restore grade.py": f"{BREAK} && chmod 750 grade.py",
    "report Stricter": BREAK,
    "log --recover": "cockpit task Lost && git clean -qf .cockpit/events",
    "plan Study --stage Measure": "",
    "task Measure": "",
    "hypothesis Helps": "",
    "premise Clean": "",
    "decide Which --option One --option Other": "",
    "canvas note Title Text": "",
    "review add grade.py 2 Lenient": "",
    "hook stop": f"{INIT} && {BREAK}",
    "hook pre-commit": "cockpit task Measure",
    "start Work": "",
    "checkpoint --done Graded --next Write --verify true": "cockpit start Work",
    "finish --done Graded --next Write": "cockpit start Work",
    "init": "",
    "init --force": f"{INIT} && echo Mine >> cockpit/now.md",
    "uninstall": INIT,
    "new prompt import": "",
    "new log work": "",
    "new audit": "",
    "close": f"{LOG} && cockpit start Work",
    "unship login --why Broken": "",
    "check --fix": """sed -i 's/"search",$/"search", "login",/; /next_phase/s/ "login",//' cockpit/state.json""",
    "fleet add": "",
    "fleet scan ..": "",
    "fleet host add far --ssh-alias far.invalid": "",
    "fleet idea new Maps --note Notes": "",
    "fleet idea move 1 ready": IDEA,
    "fleet idea graduate 1": IDEA,
    "start Work --project maps": f"{IDEA} && cockpit fleet idea graduate 1",
}
# Caches, keys, the log, and the views of it, which the next entry writes again.
_OWN = (
    "/.git/",
    "/.local/",
    "/infra/keys/",
    "/__pycache__/",
    "/.cockpit/local/",
    "/.cockpit/events/",
    "/.cockpit/.git",
    "/HANDOFF.",
)


class Outcome(NamedTuple):
    files: dict
    problems: set
    event_types: set


class Project(Sessions):
    """It has sessions, a valid claim, files of its own that `init` edits, and events that are not committed."""

    def __init__(self, folder):
        super().__init__(folder)
        self.write("grade.py", "def score():\n    return 73 / 80\n")
        self.write("eval.py", EVAL)
        self.write("AGENTS.md", "# Our rules\n")
        self.write(".claude/settings.json", '{"model": "ours"}\n')
        self.write(".git/hooks/pre-commit", "#!/usr/bin/env perl\nexit 0;\n")
        (self.root / ".git/hooks/pre-commit").chmod(0o755)
        self.run("python eval.py")
        self.claim_id = self.claim("results.json#acc", "Accuracy is 91.25%")
        self.start_project()
        self.cockpit("canvas note Earlier")

    def keep(self, copy):
        subprocess.run(["cp", "-a", self.folder, copy], check=True)

    def go_back(self, copy):
        shutil.rmtree(self.folder)
        subprocess.run(["cp", "-a", copy, self.folder], check=True)

    def people_files(self):
        """In the project, its git hooks and the fleet: each file's mode and content."""
        paths = (path for top in (self.root, self.folder / "fleet") for path in top.rglob("*") if path.is_file())
        seen = (path for path in paths if path.parent.name == "hooks" or not any(own in str(path) for own in _OWN))
        return {str(path.relative_to(self.folder)): (path.stat().st_mode, path.read_bytes()) for path in seen}

    def stored_events(self):
        """Straight from the files, of which none may be torn."""
        lines = (line for file in self.folder.rglob("events/*.jsonl") for line in file.read_bytes().splitlines())
        return {event["id"]: event for event in map(json.loads, lines)}

    def outcome(self):
        findings = json.loads(self.cockpit("check --json", None).stdout)["findings"]
        problems = {(found["rule"], found["status"]) for found in findings if found["status"] not in ("pass", "na")}
        types = {event["type"] for event in self.stored_events().values()}
        return Outcome(self.people_files(), problems, types - {"write_refused"})


class Scene:
    """A command, and what it does when nothing is in its way."""

    def __init__(self, project, arguments, copy):
        project.call(["sh", "-ec", SCENES[arguments]])
        self.project, self._copy = project, copy
        self.command = "cockpit --json " + arguments.replace("$CLAIM", project.claim_id)
        project.keep(copy)
        self._files, self._events = project.people_files(), project.stored_events()
        done = self.play()
        assert done.returncode in (0, 1) and '{"error"' not in done.stdout, done
        self._once = project.outcome()
        self.play()
        self._twice = project.outcome()
        self.reset()
        self.play()
        # These hold the time, or a new key.
        self._varying = {name for name, file in project.people_files().items() if self._once.files.get(name) != file}

    def reset(self):
        self.project.go_back(self._copy)

    def play(self, prefix=""):
        done = self.project.call(f"{prefix} {self.command}", expect=None, input="{}")
        assert "glass_cockpit" not in done.stderr and '"fault"' not in done.stdout, done
        return done

    def require_nothing_lost(self):
        assert self._events.items() <= self.project.stored_events().items()
        now = self._steady(self.project.people_files())
        # The recorded program writes this one, and not atomically.
        for name, file in (item for item in now.items() if item[0] != "repo/results.json"):
            assert file in (self._files.get(name), self._once.files.get(name)), f"{name} is neither old nor new"
        kept = {file for name, file in self._steady(self._files).items() if file in self._once.files.values()}
        assert kept - {self._files["repo/results.json"]} <= {*now.values()}

    def require_done(self):
        """As if it had run once, or twice."""
        now = self.project.outcome()
        wrong = min(self._differences(now, self._once), self._differences(now, self._twice), key=len)
        assert not wrong, wrong

    def _differences(self, now, wanted):
        files = {name for name, _ in self._steady(now.files).items() ^ self._steady(wanted.files).items()}
        files |= now.files.keys() ^ wanted.files.keys()
        problems = now.problems ^ wanted.problems
        if self._once.files != self._files:
            # Files are changed first and reported after. In between, it is true that nobody has reported them.
            return files | problems - {("unreported-change", "warn")}
        return files | problems | (wanted.event_types - now.event_types)

    def require_recovery(self):
        """Running it again is all that it takes."""
        self.require_nothing_lost()
        assert (done := self.play()).returncode in (0, 1), done
        self.require_done()

    def _steady(self, files):
        return {name: file for name, file in files.items() if name not in self._varying}
