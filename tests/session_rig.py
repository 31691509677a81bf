"""A project with sessions, as a person or an older tool would have written it."""

import json
import re

from rig import Repo

STATE, PROMPTS = "cockpit/state.json", "docs/plan/sessions"
FIRST_LOG = "session-logs/24-01-01-001-login.md"
LOGIN, SEARCH, EXPORT = (f"{PROMPTS}/PHASE-{name}.md" for name in ("LOGIN", "SEARCH", "EXPORT"))


def prompt(status="queued", **fields):
    lines = "".join(f"{key}: {value}\n" for key, value in {"status": status, **fields}.items())
    return f"---\n{lines}---\n\n# A slice\n\nMake it work.\n"


class Sessions(Repo):
    def start_project(self, commit=True):
        """`login` has shipped, `search` is next, and `export` is queued."""
        self.write("app.py", "")
        self.write(LOGIN, prompt("shipped", session_log=FIRST_LOG))
        self.write(SEARCH, prompt(session_log="pending", next_after="PHASE-LOGIN"))
        self.write(EXPORT, prompt(session_log="pending"))
        self.write(FIRST_LOG, "---\nphase: login\n---\n\nIt works.\n")
        if commit:
            self.commit()
        state = {
            "updated_at": "2024-01-01",
            "current_phase": "login",
            "next_phase": "search",
            "next_prompt": SEARCH,
            "last_session_id": "24-01-01-001-login",
            "last_commit": self.head()[:7] if commit else "abc1234",
            "phases_shipped": ["login"],
            "phases_queued": ["search", "export"],
        }
        self.write(STATE, json.dumps(state, indent=2) + "\n")
        if commit:
            self.commit()
        return self

    def clone(self, options="", name="clone"):
        super().clone(options, name)
        return Sessions(self.folder, name, init=False)

    def head(self):
        return self.git("rev-parse HEAD").strip()

    def state(self):
        return json.loads((self.root / STATE).read_bytes())

    def set(self, **values):
        self.write(STATE, json.dumps(self.state() | values, indent=2) + "\n")

    def findings(self, arguments="", **options):
        """The problems, having seen that the exit status agrees with them."""
        done = self.cockpit(f"check --json {arguments}", None, **options)
        found = [each for each in json.loads(done.stdout)["findings"] if each["status"] not in ("pass", "na")]
        assert done.returncode == any(each["status"] == "fail" for each in found)
        return found

    def problems(self, arguments="", **options):
        return {finding["rule"]: finding["status"] for finding in self.findings(arguments, **options)}

    def follow(self, fix):
        """Does what a fix line says, if it is a command or values to set."""
        if fix.startswith(f"In {STATE}, set "):
            self.set(**{key: json.loads(value) for key, value in re.findall(r'"(\w+)": (null|"[^"]*")', fix)})
        else:
            self.call(["sh", "-c", fix])

    def new_log(self, slug="work"):
        """One that has been written in."""
        path = self.json(f"new log {slug}")["path"]
        self.write(path, self.read(path) + "It works.\n")
        return path

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts}
