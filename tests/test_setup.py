"""`init`, `uninstall` and `doctor` as a guest among a project's own files."""

import json
import os
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from rig import COCKPIT, Repo

import glass_cockpit
from glass_cockpit.base.config import PARTS
from glass_cockpit.cli.arguments import parse_arguments
from glass_cockpit.mcp.tools import TOOLS
from glass_cockpit.operations.table import OPERATIONS
from glass_cockpit.setup import guide, jsonc
from glass_cockpit.setup.clients import CLIENTS
from glass_cockpit.setup.plugin import PLUGIN_FILES

TOP = Path(__file__).parents[1]
INIT = "init --only evidence"

OWN_FILES = {
    ".mcp.json": b'{\n    "mcpServers": {\n        "db": {"command": "db-server", "env": {"A": "1"}}\n    }\n}',
    ".claude/settings.json": b'{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}]},"model":"x"}\n',
    ".codex/config.toml": b'model = "x"  # mine\r\n\r\n[mcp_servers.db]\r\ncommand = "db-server"',
    ".codex/hooks.json": b"",
    ".cursor/mcp.json": b'{ "mcpServers": { } }\n',
    ".cursor/hooks.json": b'{\n\t"version": 1,\n\t"hooks": {\n\t\t"stop": []\n\t}\n}\n',
    ".gemini/settings.json": b'// mine\n{\n  "url": "http://x/*y*/", // why\n  "hooks": {\n    /* none */\n  }\n}\n',
    ".vscode/mcp.json": b'\xef\xbb\xbf{\r\n\t"servers": {\r\n\t\t"db": {},  // mine\r\n\t},\r\n\t"inputs": [],\r\n}',
    "AGENTS.md": b"# Rules\n\nCaf\xe9 first.",
    "GEMINI.md": b"\n",
}


def snapshot(folder):
    """Everything but git's files and Cockpit's records: bytes and modes, links, and folders."""
    paths = [path for path in folder.rglob("*") if not {".git", ".cockpit"} & {*path.relative_to(folder).parts}]
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path in paths
    }


def settings(repo, name):
    return jsonc.loads(repo.read(name).removeprefix("\ufeff"))


def statuses(repo, expect=0):
    return {finding["rule"]: finding["status"] for finding in repo.json("doctor", expect)["findings"]}


def replace_cockpit(repo, script):
    """None leaves no `cockpit` on PATH."""
    (repo.bin / "cockpit").unlink()
    if script:
        (repo.bin / "cockpit").write_text(f"#!/bin/sh\n{script}\n")
        (repo.bin / "cockpit").chmod(0o755)


@pytest.fixture
def lived_in(repo):
    for name, content in OWN_FILES.items():
        repo.write(name, content)
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".mcp.json").chmod(0o755)
    repo.commit()
    return repo


def test_init_wires_all_five_clients_and_lists_what_it_wrote(repo):
    home = snapshot(repo.home)
    planned = repo.json("init --dry-run")["written"]
    assert os.listdir(repo.root) == [".git"] and not (repo.root / ".git/hooks/pre-commit").exists()
    assert repo.json("init")["written"] == planned
    files = {name for name, content in snapshot(repo.root).items() if content}
    assert {*planned} == files | {".cockpit/config.toml", ".git/hooks/pre-commit", ".git/hooks/pre-push"}
    assert [name for name in planned if str(repo.folder) in repo.read(name) or sys.prefix in repo.read(name)] == []
    assert snapshot(repo.home) == home
    for name, key in [(".mcp.json", "mcpServers"), (".cursor/mcp.json", "mcpServers"), (".vscode/mcp.json", "servers")]:
        assert json.loads(repo.read(name))[key]["cockpit"]["args"][0] == "mcp"
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["cockpit"]["args"] == ["mcp"]
    assert [*settings(repo, ".claude/settings.json")["hooks"]] == ["SessionStart", "Stop", "StopFailure"]
    assert settings(repo, ".gemini/settings.json")["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 30_000
    assert settings(repo, ".cursor/hooks.json")["version"] == 1
    assert "\n@AGENTS.md\n" in repo.read("CLAUDE.md") and len(repo.read("AGENTS.md").splitlines()) < 25
    assert {statuses(repo)[name] for name in ["command", "pre-commit", "pre-push", *(c.name for c in CLIENTS)]} == {
        "pass"
    }


def test_init_keeps_what_was_there_twice_and_uninstall_gives_the_same_bytes_back(lived_in):
    before = snapshot(lived_in.root)
    assert lived_in.json(INIT)["by_hand"] == []
    assert [*settings(lived_in, ".mcp.json")["mcpServers"]] == ["db", "cockpit"]
    assert [*settings(lived_in, ".vscode/mcp.json")["servers"]] == ["db", "cockpit"]
    assert "say done" in str(settings(lived_in, ".claude/settings.json")["hooks"]["Stop"][0])
    assert [*tomllib.loads(lived_in.read(".codex/config.toml"))["mcp_servers"]] == ["db", "cockpit"]
    assert "// why" in lived_in.read(".gemini/settings.json")
    assert "\n" not in lived_in.read(".vscode/mcp.json").replace("\r\n", "")
    assert (lived_in.root / "CLAUDE.md").is_symlink() and b"@AGENTS" not in (lived_in.root / "AGENTS.md").read_bytes()
    wired = snapshot(lived_in.root)
    assert lived_in.json(INIT)["written"] == [] and lived_in.json("uninstall --dry-run")["restored"]
    assert snapshot(lived_in.root) == wired
    lived_in.cockpit("uninstall")
    assert snapshot(lived_in.root) == before
    assert lived_in.json("uninstall") == {"restored": [], "removed": [], "by_hand": []}


@pytest.mark.parametrize("options", ["", "-c core.autocrlf=true"])
def test_uninstall_in_a_fresh_clone_gives_the_committed_bytes_back(lived_in, options):
    lived_in.cockpit(f"{INIT} --agents gemini --no-hooks")
    lived_in.cockpit(INIT)
    lived_in.git("add -A")
    lived_in.git("commit -qm wired --no-verify")
    clone = lived_in.clone(options)
    clone.cockpit("uninstall")
    clone.git("add -A")
    assert clone.git("diff --cached --name-only HEAD~ -- . :!.cockpit") == ""
    assert not (clone.root / ".cockpit/uninstall.json").exists()


def test_uninstall_keeps_what_was_added_since_and_the_records(repo):
    repo.cockpit("init")
    repo.edit(".mcp.json", "\n  }\n}", ',\n    "db": {}\n  }\n}')
    repo.edit(
        ".claude/settings.json",
        'hook stop --client claude || exit 0"\n',
        'hook stop --client claude || exit 0"}, {"command": "say"\n',
    )
    repo.edit(".codex/config.toml", "# cockpit:end", '[mcp_servers.db]\ncommand = "db"\n# cockpit:end')
    repo.edit("AGENTS.md", "- Start with", "- Be brief.\n- Start with")
    repo.write("CLAUDE.md", f"Above.\n\n{repo.read('CLAUDE.md')}Below.\n")
    repo.write(".claude/skills/cockpit/notes.md", "Mine.\n")
    assert repo.json("init")["written"] == []
    assert repo.json("uninstall")["by_hand"] == []
    assert settings(repo, ".mcp.json") == {"mcpServers": {"db": {}}}
    assert settings(repo, ".claude/settings.json") == {"hooks": {"Stop": [{"hooks": [{"command": "say"}]}]}}
    assert repo.read(".codex/config.toml") == '[mcp_servers.db]\ncommand = "db"\n'
    assert (repo.read("AGENTS.md"), repo.read("CLAUDE.md")) == ("- Be brief.\n", "Above.\nBelow.\n")
    assert os.listdir(repo.root / ".claude/skills/cockpit") == ["notes.md"]
    assert (repo.root / "cockpit/state.json").exists() and (repo.root / ".cockpit/config.toml").exists()


@pytest.mark.parametrize("added", ['env = {A = "1"}\n', '[mcp_servers.cockpit.env]\nA = "1"\n'])
def test_a_server_entry_with_a_persons_settings_is_left_for_them(repo, added):
    repo.cockpit(f"{INIT} --agents claude,codex")
    repo.edit(".mcp.json", '"args"', '"env": {"A": "1"}, "args"')
    repo.write(".codex/config.toml", repo.read(".codex/config.toml") + added)
    assert repo.json(f"{INIT} --agents claude,codex")["written"] == []
    assert [chore["path"] for chore in repo.json("uninstall")["by_hand"]] == [".mcp.json", ".codex/config.toml"]
    assert '"A"' in repo.read(".mcp.json") and "[mcp_servers.cockpit]" in repo.read(".codex/config.toml")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".mcp.json", '{"mcpServers": {\n<<<<<<< HEAD\n', "line 2"),
        (".mcp.json", "[]", "object"),
        (".mcp.json", '{"mcpServers": []}', '"mcpServers"'),
        (".mcp.json", '{"mcpServers": {}, "mcpServers": {}}', "twice"),
        (".mcp.json", '{"mcpServers": {"cockpit": {"command": "cockpit-cms-mcp"}}}', "another server"),
        (".mcp.json", "{}".encode("utf-16"), "UTF-8"),
        (".mcp.json", "[" * 100_000, "deep"),
        (".claude/settings.json", '{"hooks": {"Stop": "say done"}}', '"Stop"'),
        (".codex/config.toml", "model = ", "TOML"),
        (".codex/config.toml", "mcp_servers = {db = {}}", "would change"),
        (".codex", "", "not a directory"),
        ("AGENTS.md", "<!-- cockpit:begin -->\nMine.\n", "marker"),
        ("AGENTS.md/notes", "Mine.", "regular file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone_with_what_to_add(repo, name, content, cause):
    repo.write(name, content)
    before = snapshot(repo.root)
    screen = repo.cockpit(INIT).stdout
    assert cause in screen and "cockpit" in screen.partition("To wire it, add:\n\n")[2].partition("Next:")[0]
    assert snapshot(repo.root)[name] == before[name] and (repo.root / ".vscode/mcp.json").exists()
    repo.cockpit("uninstall")
    assert snapshot(repo.root) == before


def test_links_are_followed_inside_the_repository_and_never_out_of_it(repo):
    (repo.home / "CLAUDE.md").write_text("Mine, for every project.\n")
    repo.write("config/mcp.json", "{}\n")
    repo.write("docs/gemini.md", "Mine.\n")
    links = {"CLAUDE.md": repo.home / "CLAUDE.md", ".cursor": repo.home, ".mcp.json": "config/mcp.json"}
    for name, target in (links | {"GEMINI.md": "docs/gemini.md", "AGENTS.md": ".git/description"}).items():
        (repo.root / name).symlink_to(target)
    before = snapshot(repo.folder)
    chores = {chore["path"] for chore in repo.json(INIT)["by_hand"]}
    assert chores == {"AGENTS.md", "CLAUDE.md", ".cursor/mcp.json", ".cursor/hooks.json"}
    assert "cockpit" in repo.read("config/mcp.json") and "@AGENTS.md" in repo.read("docs/gemini.md")
    repo.cockpit("uninstall")
    assert snapshot(repo.folder) == before


def test_a_persons_own_import_command_and_hook_stand_in_for_ours(repo):
    own = {
        "CLAUDE.md": "See @AGENTS.md for more.\n",
        ".claude/commands/next.md": "Mine.\n",
        ".mcp.json": '{"mcpServers": {"cockpit": {"command": "uv", "args": ["run", "cockpit", "mcp"]}}}',
    }
    for name, content in own.items():
        repo.write(name, content)
    repo.write(".claude/settings.json", '{"hooks": {"Stop": [{"hooks": [{"command": "uv run cockpit hook stop"}]}]}}')
    repo.cockpit("init")
    assert {name: repo.read(name) for name in own} == own
    assert len(settings(repo, ".claude/settings.json")["hooks"]["Stop"]) == 1


@pytest.mark.parametrize(("named", "imports"), [('"RULES.md"', ["RULES.md"]), ('["GEMINI.md", "AGENTS.md"]', [])])
def test_gemini_gets_the_import_in_the_file_that_its_settings_name(repo, named, imports):
    repo.write(".gemini/settings.json", f'{{"context": {{"fileName": {named}}}}}')
    before = snapshot(repo.root)
    repo.cockpit(f"{INIT} --agents gemini")
    assert [path.name for path in repo.root.glob("*.md") if "@AGENTS.md" in path.read_text()] == imports
    repo.cockpit("uninstall")
    assert snapshot(repo.root) == before


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude", ".claude/settings.json", "{\n  // mine\n}\n", "has comments"),
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("gemini", ".gemini/settings.json", '{"a": 1,}', "trailing comma"),
    ],
    ids=lambda value: value[:20],
)
def test_wiring_that_a_client_would_not_read_is_pointed_out(repo, client, name, content, cause):
    repo.write(name, content)
    assert repo.cockpit(INIT).stdout.count(cause) == 1
    assert [found["rule"] for found in repo.json("doctor")["findings"] if cause in found["message"]] == [client]


def test_in_a_long_agents_file_the_block_goes_where_codex_reads_it(repo):
    repo.write("AGENTS.md", rules := "A rule. " * 10_000)
    repo.cockpit(INIT)
    assert repo.read("AGENTS.md").index("cockpit:end") < 32 * 1024
    repo.cockpit("uninstall")
    assert repo.read("AGENTS.md") == rules


def test_a_worktree_inside_its_bare_repository_is_a_work_tree(lived_in):
    lived_in.git("clone -q --bare . ../bare")
    lived_in.git("-C ../bare worktree add -q main")
    inner = Repo(lived_in.folder, "bare/main", init=False)
    before = snapshot(inner.root)
    assert inner.json(INIT)["by_hand"] == [] and (inner.root / "../hooks/pre-commit").exists()
    inner.cockpit("uninstall")
    assert snapshot(inner.root) == before


def test_nothing_of_a_files_own_text_reaches_the_note_for_uninstall(repo):
    repo.write(".gemini/settings.json", '{"mcpServers": {}, "token": "hunter2", "hooks": {}}')
    repo.cockpit(INIT)
    assert "mcpServers" in repo.read(".cockpit/uninstall.json") and "hunter2" not in repo.read(
        ".cockpit/uninstall.json"
    )


def test_options_choose_the_clients_and_the_hooks(repo):
    assert repo.json(f"{INIT} --agents none --no-hooks")["written"] == [".cockpit/config.toml"]
    assert repo.json(f"{INIT} --agents none")["written"] == [".git/hooks/pre-commit", ".git/hooks/pre-push"]
    written = repo.json("init --agents 'Cursor, vs-code' --no-hooks")["written"]
    assert written == ["AGENTS.md", ".cursor/mcp.json", ".agents/skills/cockpit/SKILL.md", ".vscode/mcp.json"]
    assert (statuses(repo)["cursor"], statuses(repo)["claude"]) == ("warn", "na")
    for listed in ("emacs", "none,claude", "''"):
        assert "gemini" in repo.refusal(f"init --agents {listed}", expect=2)["message"]


def test_a_later_part_joins_the_settings_and_the_instructions(repo):
    repo.cockpit("init --only sessions")
    taught = ["AGENTS.md", ".claude/skills/cockpit/SKILL.md"]
    assert all("cockpit close" in repo.read(name) and "cockpit claim" not in repo.read(name) for name in taught)
    repo.edit(".cockpit/config.toml", '["sessions"]', '["sessions"]  # for now')
    assert repo.json("init")["written"] == []
    repo.cockpit(INIT)
    assert 'parts = ["sessions", "evidence"]  # for now\n' in repo.read(".cockpit/config.toml")
    assert all(repo.read(name).count("cockpit:begin") == 1 and "cockpit claim" in repo.read(name) for name in taught)


def test_sessions_need_no_git_but_a_folder_of_their_own(tmp_path):
    folder = Repo(tmp_path, init=False)
    assert "git init" in folder.refusal(INIT)["fix"]
    assert folder.refusal("init", cwd=folder.home)["code"] == "home-folder"
    folder.write("cockpit", "a script of that name")
    assert folder.refusal("init")["code"] == "path-in-the-way" and os.listdir(folder.root) == ["cockpit"]
    folder.write("cockpit", None)
    assert "cockpit/state.json" in folder.json("init --only sessions")["written"]
    assert statuses(folder)["git-hooks"] == "na"
    assert ".mcp.json" in folder.json("uninstall")["removed"]


@pytest.mark.parametrize("script", [None, "echo no such command >&2; exit 2"])
def test_without_this_cockpit_on_path_the_hooks_are_idle_and_init_says_so(repo, script):
    replace_cockpit(repo, script)
    screen = repo.call(f"{COCKPIT} {INIT}").stdout
    assert "idle" in screen and re.search(r"→ fix (pipx|uv tool) install \S", screen)
    assert "idle" in repo.call(f"{COCKPIT} doctor", expect=1).stdout
    commands = [c for client in CLIENTS for c in re.findall(r'"(command -v .*)"', repo.read(client.hooks.path))]
    assert [repo.call(["sh", "-c", command], input="{}").stdout for command in commands] == [""] * 11


def test_under_uvx_init_says_that_cockpit_will_not_stay(repo):
    environment = repo.home / ".cache/uv/archive-v0/a1b2"
    (environment / "bin").mkdir(parents=True)
    (environment / "lib").symlink_to(f"{sys.prefix}/lib")
    shutil.copy(f"{sys.prefix}/pyvenv.cfg", environment)
    (environment / "bin/python").symlink_to(os.path.realpath(sys.executable))
    (environment / "bin/cockpit").symlink_to(COCKPIT)
    path = {"PATH": f"{environment}/bin:{repo.env['PATH']}"}
    assert "idle" not in repo.call(f"python -m glass_cockpit {INIT}", env=path).stdout
    replace_cockpit(repo, None)
    assert "will not stay on PATH" in repo.call(f"python -m glass_cockpit {INIT}", env=path).stdout


def test_doctor_names_what_is_missing_and_its_fix_mends_it(repo):
    assert {statuses(repo)[name] for name in ("parts", "pre-commit")} == {"warn"} and os.listdir(repo.root) == [".git"]
    repo.cockpit(INIT)
    repo.write(".codex/hooks.json", None)
    repo.write(".git/hooks/pre-push", None)
    repo.use_strace(False)
    problems = [finding for finding in repo.json("doctor")["findings"] if finding["status"] == "warn"]
    assert [finding["path"] for finding in problems] == [".codex/hooks.json", ".git/hooks/pre-push"]
    for finding in problems:
        repo.call(finding["fix"])
    assert "warn" not in statuses(repo).values() and statuses(repo)["strace"] == "na"


def test_agents_are_taught_only_commands_options_and_tools_that_exist():
    taught = guide.instructions(PARTS) + guide.skill(PARTS) + guide.NEXT
    for line in re.findall(r"^cockpit (.*)", taught, re.MULTILINE):
        parse_arguments(shlex.split(line))
    assert {*re.findall(r"`cockpit ([a-z]+)", taught)} <= {name.split()[0] for name in OPERATIONS}
    assert {*re.findall(r"cockpit_\w+", taught)} <= {*TOOLS}


def test_the_shipped_plugin_and_manifests_match_this_release():
    assert {path: (TOP / path).read_text() for path in PLUGIN_FILES} == PLUGIN_FILES, "run `make plugin`"
    skill = yaml.safe_load(PLUGIN_FILES["skills/cockpit/SKILL.md"].split("---")[1])
    assert skill["name"] == "cockpit" and len(skill["description"]) <= 1024
    plugin, server = (json.loads((TOP / name).read_text()) for name in (".claude-plugin/plugin.json", "server.json"))
    assert {plugin["version"], server["version"], server["packages"][0]["version"]} == {glass_cockpit.__version__}
    assert len(server["description"]) <= 100


def test_force_starts_the_state_again_and_saves_the_old(repo):
    repo.cockpit("init --only sessions --agents none")
    fresh = repo.read("cockpit/now.md")
    repo.write("cockpit/now.md", "Ours")
    saved = repo.json("init -f --agents none")["saved"]
    assert (repo.read("cockpit/now.md"), repo.read(f"{saved}/cockpit/now.md")) == (fresh, "Ours")
    repo.cockpit("check")
