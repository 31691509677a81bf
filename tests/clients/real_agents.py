"""Claude Code, Codex and Gemini CLI read what `init` wrote: offline, in a scratch home, never logged in.

`make clients` runs this. Its name keeps it out of `make test`.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from rig import COCKPIT
from test_setup import replace_cockpit

TOP = Path(__file__).parents[2]
MODULES = Path(os.environ["CLIENTS_FOLDER"]) / "node_modules"
OFFLINE = "unshare -n" if os.geteuid() == 0 else "unshare -rn"
QUIET = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
# The real Cockpit, with a copy of each hook's answer kept.
WATCHED = f'[ "$1" = hook ] || exec {shlex.quote(COCKPIT)} "$@"\n{shlex.quote(COCKPIT)} "$@" | tee "$HOME/$2.json"'


@pytest.fixture(params=["new", "lived-in"])
def project(repo, request):
    if request.param == "lived-in":
        own_hook = '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}'
        repo.write(".claude/settings.json", own_hook)
        repo.write(".codex/hooks.json", own_hook)
        repo.write(".mcp.json", '{\r\n\t"mcpServers": {}\r\n}')
        repo.write(".codex/config.toml", '# mine\n[mcp_servers.own]\ncommand = "true"')
        repo.write(".gemini/settings.json", '{\n  // mine\n  "ui": {"hideTips": true} // and this\n}\n')
        repo.write("AGENTS.md", "# Rules\n")
        (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.cockpit("init")
    return repo


@pytest.fixture(autouse=True)
def clients(repo):
    (claude,) = MODULES.glob("@anthropic-ai/claude-code-*/claude")
    for name, program in {"claude": claude, "codex": MODULES / ".bin/codex", "gemini": MODULES / ".bin/gemini"}.items():
        (repo.bin / name).symlink_to(program)
    replace_cockpit(repo, WATCHED)
    repo.env |= dict.fromkeys(QUIET, "1")
    trusted = {"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}}
    repo.write(repo.home / ".claude.json", json.dumps(trusted))
    repo.write(repo.home / ".codex/config.toml", f'[projects."{repo.root}"]\ntrust_level = "trusted"\n')
    repo.write(repo.home / ".gemini/trustedFolders.json", json.dumps({str(repo.root): "TRUST_FOLDER"}))


def offline(repo, command):
    done = repo.call(f"{OFFLINE} timeout 60 {command}")
    return done.stdout + done.stderr


def line_about_cockpit(screen):
    return next(line for line in screen.splitlines() if "cockpit mcp" in line)


def ask_codex(repo, method, params):
    opening = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "check", "version": "0"}}}
    with repo.start(f"{OFFLINE} timeout 60 codex app-server", stdin=subprocess.PIPE, text=True) as server:
        for message in (opening, {"method": "initialized"}, {"id": 2, "method": method, "params": params}):
            print(json.dumps(message), file=server.stdin, flush=True)
        return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]


def test_claude_code_connects_once_the_server_is_approved(project):
    assert "Pending approval" in line_about_cockpit(offline(project, "claude mcp list"))
    project.write(".claude/settings.local.json", '{"enabledMcpjsonServers": ["cockpit"]}')
    assert "Connected" in line_about_cockpit(offline(project, "claude mcp list"))


def test_claude_code_fires_the_start_hook(project):
    offline(project, "claude --init-only")
    answer = json.loads((project.home / "session-start.json").read_text())["hookSpecificOutput"]
    assert answer["hookEventName"] == "SessionStart" and "phase-1-first-slice" in answer["additionalContext"]


def test_claude_code_validates_and_installs_the_plugin(repo):
    copy = repo.folder / "plugin"
    for name in (".claude-plugin", "skills", "commands"):
        shutil.copytree(TOP / name, copy / name)
    for manifest in ("marketplace", "plugin"):
        assert "Validation passed" in offline(repo, f"claude plugin validate {TOP}/.claude-plugin/{manifest}.json")
    offline(repo, f"claude plugin marketplace add {copy}")
    offline(repo, "claude plugin install cockpit@cockpit")
    assert "Connected" in line_about_cockpit(offline(repo, "claude mcp list"))


def test_codex_reads_the_server_the_hooks_the_instructions_and_the_skill(project):
    servers = {server["name"]: server for server in json.loads(project.call(f"{OFFLINE} codex mcp list --json").stdout)}
    assert (servers["cockpit"]["enabled"], servers["cockpit"]["transport"]["args"]) == (True, ["mcp"])
    (listed,) = ask_codex(project, "hooks/list", {"cwds": [str(project.root)]})["data"]
    assert (listed["errors"], listed["warnings"]) == ([], [])
    assert [hook["eventName"] for hook in listed["hooks"] if "cockpit" in hook["command"]] == ["sessionStart", "stop"]
    prompt = offline(project, "codex debug prompt-input")
    assert "cockpit_overview" in prompt and "cockpit/SKILL.md" in prompt


def test_codex_connects_with_the_same_entry(repo):
    """Outside a conversation Codex starts only the user's own servers, so the entry is copied there."""
    repo.cockpit("init --agents codex")
    shutil.copy(repo.root / ".codex/config.toml", repo.home / ".codex/config.toml")
    (server,) = ask_codex(repo, "mcpServerStatus/list", {})["data"]
    assert "cockpit_overview" in server["tools"]


def test_gemini_cli_connects_and_finds_the_skill(project):
    screen = offline(project, "gemini mcp list")
    assert "Connected" in line_about_cockpit(screen) and "nvalid" not in screen
    assert ".agents/skills/cockpit/SKILL.md" in offline(project, "gemini skills list")
