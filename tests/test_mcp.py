"""The real server process, through the SDK's client."""

import asyncio
import json
import os
import signal

import pytest
from agent_rig import CLAUDE, connect, decisions, first_id, hook, install_pre_commit
from rig import wait_for

from glass_cockpit.evidence.shell_line import read_line

ERAS = ["legacy", "2026-07-28"]
EVALUATE = """
import json, grade
right = map(grade.is_right, ["yes", "yes", "yes", "ya"])
json.dump({"acc": sum(right) / 4}, open("out.json", "w"))
"""
SLOW = """
import json, os, time
while not os.path.exists("../go"):
    time.sleep(0.05)
json.dump({"v": 7}, open("out.json", "w"))
"""


@pytest.mark.parametrize("era", ERAS)
def test_a_whole_study(repo, era):
    repo.write("grade.py", "def is_right(answer):\n    return answer == 'yes'\n")
    repo.write("eval.py", EVALUATE)
    repo.cockpit("init --only evidence")
    repo.commit()

    async def study():
        async with connect(repo, "claude-code", era) as claude, connect(repo, "codex-mcp-client", era) as codex:
            assert (claude.client.protocol_version == "2026-07-28") == (era != "legacy")
            assert (await claude("cockpit_overview")).startswith(f"[{repo.root}, main]")
            await claude(
                "cockpit_plan", title="Does it work?", stages=[{"title": "Measure", "needs": ["run", "claim"]}]
            )
            idea = first_id("H", await claude("cockpit_hypothesis", label="It beats chance"))
            assert "out.json#acc = 0.75" in await codex("cockpit_run", command="python eval.py")
            await codex.refused("cockpit_claim", text="Accuracy is 95%", cite=["out.json#acc"])
            await codex("cockpit_claim", text="Accuracy is 75%", cite=["out.json#acc"], hypothesis=idea)
            await claude("cockpit_hypothesis", id=idea, status="verified")
            await claude("cockpit_stage", stage="Measure", status="done")

            repo.edit("grade.py", "answer == 'yes'", "answer[0] == 'y'")
            assert "grade.py" in repo.call("git commit -qam tidy", expect=1, env=CLAUDE).stderr
            assert hook(repo, "stop")["decision"] == "block"
            overview = await codex("cockpit_overview")
            assert "1 recheck" in overview and "pending" in await codex("canvas_read", id=idea)
            waiting = asyncio.create_task(codex("cockpit_decisions", id=(decision := first_id("D", overview))))
            assert "by claude is unreported" in await codex("cockpit_decisions") and not waiting.done()
            repo.cockpit(f"answer {decision} 1")
            assert "cockpit restore grade.py" in await asyncio.wait_for(waiting, 20)
            assert "1 valid" in await codex("cockpit_restore", file="grade.py")

    asyncio.run(study())
    assert (repo.status(), decisions(repo)[0]["status"], hook(repo, "stop")) == ("valid", "done", {})
    actors = {event["type"]: event["actor"] for event in repo.events()}
    assert [actors[kind] for kind in ("plan_set", "run_finished", "decision_answered")] == ["claude", "codex", "person"]


def test_the_tool_list_is_small_and_in_the_subset_that_every_client_accepts(study):
    async def listed():
        async with connect(study) as agent:
            return (await agent.client.list_tools()).tools

    def require_plain(schema):
        assert schema.keys() <= {"type", "properties", "required", "items", "enum", "description"}
        assert isinstance(schema["type"], str) and (schema["type"] == "array") == ("items" in schema)
        for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            require_plain(inner)

    tools = asyncio.run(listed())
    for tool in tools:
        require_plain(tool.input_schema)
    sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(sent, separators=(",", ":"))) < 14_000


def test_every_refusal_says_what_to_do_and_is_logged(study):
    study.cockpit("plan --stage '{title: Paper, sign_off: true}'")
    premise = study.json("premise Clean")["id"]
    study.edit("grade.py", "73", "74")
    decision = decisions(study)[0]["id"]
    calls = [
        ("cockpit_claim", {"text": "x", "cites": ["a"]}, "Did you mean cite?"),
        ("cockpit_claim", {"text": "x", "cite": "a"}, "cite is wrong"),
        ("cockpit_claim", {"cite": ["a"]}, "text is missing"),
        ("cockpit_run", {}, "a command or an id"),
        ("cockpit_handoff", {"action": "begin"}, "start, checkpoint"),
        ("cockpit_handoff", {"action": "resume", "done": "x"}, "not an argument"),
        ("cockpit_plan", {"stages": [{"title": "A", "colour": 1}]}, "colour"),
        ("canvas_createNode", {"title": "Proven", "kind": "claim"}, "kind is wrong"),
        ("cockpit_clam", {}, "cockpit_claim"),
        ("cockpit_answer", {"id": decision, "option": 2}, "Only a person"),
        ("cockpit_accept", {}, "Only a person"),
        ("cockpit_decisions", {"id": decision, "answer": 2}, "not an argument"),
        ("cockpit_stage", {"stage": "Paper"}, "Only a person"),
        ("cockpit_premise", {"id": premise, "status": "verified"}, "Only a person"),
    ]

    async def misuse():
        async with connect(study, "Person") as agent:
            for tool, arguments, said in calls:
                assert said in await agent.refused(tool, **arguments)
            assert "Only a person" in await agent("cockpit_run", command=f"cockpit answer {decision} 2")

    asyncio.run(misuse())
    refusals = [event["actor"] for event in study.events() if event["type"] == "write_refused"]
    assert refusals == ["mcp-person"] * (len(calls) + 1) and decisions(study)[0]["status"] == "open"


def test_a_noisy_child_that_reads_stdin_does_not_break_the_protocol(study):
    study.write(
        "noisy.py", "import sys\nsys.stdin.read()\nprint('{\"jsonrpc\": \\x1b[2J\\n' * 200_000)\nprint('the end')"
    )

    async def work():
        async with connect(study) as agent:
            said = await agent("cockpit_run", command="python noisy.py")
            assert "the end" in said and "\x1b" not in said and len(said) < 20_000
            assert "failed" in await agent("cockpit_run", command="python -c 1/0 | tail -n 1")
            assert "1 valid" in await agent("cockpit_overview")

    asyncio.run(work())


def test_a_run_outlives_the_server_and_is_found_again_by_id(study):
    study.write("slow.py", SLOW)

    async def work():
        async with connect(study) as agent:
            call = asyncio.create_task(agent("cockpit_run", command="python slow.py"))
            while "running" not in (listed := await agent("canvas_list", kind="run")):
                await asyncio.sleep(0.05)
            call.cancel()
        async with connect(study) as agent:
            call = asyncio.create_task(agent("cockpit_run", id=first_id("R", listed)))
            await asyncio.sleep(0.3)
            (study.folder / "go").touch()
            assert "out.json#v = 7" in await call

    asyncio.run(work())


def test_no_call_takes_45_seconds(study):
    async def work():
        async with connect(study) as agent:
            running = agent("cockpit_run", command="sleep 120")
            asking = agent("cockpit_decide", question="Go?", options=["Yes", "No"], wait=500)
            return await asyncio.wait_for(asyncio.gather(running, asking), 45)

    running, asking = asyncio.run(work())
    started = study.json("log --type run_started")["events"][-1]
    assert f"{started['run']} is still running" in running and "open" in asking
    os.kill(started["pid"], signal.SIGTERM)
    wait_for(lambda: study.json("runs")["runs"][0]["status"] == "interrupted")


def test_a_run_over_mcp_settles_a_claim_made_in_a_shell(study):
    study.edit("grade.py", "73 / 80", "146 / 160")

    async def work():
        async with connect(study) as agent:
            assert "1 stale" in await agent("cockpit_check")
            assert "1 valid" in await agent("cockpit_run", command="cockpit run -- python eval.py")

    asyncio.run(work())


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("cat 'a b' \"c\" --x=1", ["cat", "a b", "c", "--x=1"]),
        ("cd / && N='1 2' cockpit run -- cat", ["cat"]),
        *(
            (line, None)
            for line in ("cat *.txt", "cat $HOME", "cat ~/a", "cat | cat", "cat # c", "time cat", "no-such")
        ),
    ],
)
def test_a_line_gets_a_shell_only_if_it_needs_one(line, command, tmp_path):
    assert read_line(line, str(tmp_path)).command == (command or ["bash", "-o", "pipefail", "-c", line])


def test_the_server_starts_outside_a_project_and_can_be_pointed_at_a_worktree(study):
    study.git("worktree add -q ../tree")
    install_pre_commit(study)

    async def work():
        async with connect(study, cwd=study.home) as agent:
            assert "cockpit init" in await agent.refused("cockpit_overview")
            await agent.refused("cockpit_run", command="touch here")
            assert "nowhere is not a folder" in await agent.refused("cockpit_overview", repo="nowhere")
            assert f"[{study.folder / 'tree'}, tree]" in await agent(
                "cockpit_overview", repo=str(study.folder / "tree")
            )
            await agent("cockpit_run", command="touch here")
            assert (study.folder / "tree/here").exists()
            study.git("worktree remove --force ../tree")
            assert "1 valid" in await agent("cockpit_overview", repo="../repo")

    asyncio.run(work())
    assert sorted(os.listdir(study.home)) == [".gitconfig"]


def test_long_replies_are_paged(study):
    async def work():
        async with connect(study) as agent:
            note = first_id("N", await agent("canvas_createNode", title="Long", text="word\n" * 3000 + "the end"))
            pages = [await agent("canvas_read", id=note, page=page) for page in (1, 4)]
            assert "page 2" in pages[0] and "the end" in pages[1] and max(map(len, pages)) < 17_000

    asyncio.run(work())


def test_a_handoff_and_a_session_over_mcp(study):
    study.cockpit("init --only sessions --no-hooks")

    async def work():
        async with connect(study) as claude, connect(study, "gemini-cli-mcp-client") as gemini:
            await claude("cockpit_handoff", action="start", summary="Score it")
            assert "claude owns" in await gemini.refused("cockpit_handoff", action="start", summary="Mine")
            said = await claude(
                "cockpit_handoff", action="checkpoint", done="Scored", next="Plot", verify=["python eval.py"]
            )
            assert "verified" in said and "still holds" in await gemini("cockpit_overview")
            await claude("cockpit_session", action="new", slug="plots")
            await claude("cockpit_session", action="new_log", slug="scoring")
            assert "Nothing has been written" in await claude.refused("cockpit_session", action="close", next="plots")
            next(study.root.glob("session-logs/*")).write_text("It is scored.")
            await claude("cockpit_session", action="close", next="plots")
            await gemini("cockpit_handoff", action="start", summary="Plot it")

    asyncio.run(work())
    assert study.json("resume")["owner"] == "gemini"
