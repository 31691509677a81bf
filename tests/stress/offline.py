"""With no network but loopback, everything local works."""

import asyncio
import socket

from agent_rig import connect
from board_rig import Server
from rig import Repo


def test_everything_local(tmp_path):
    assert "lo" in (interfaces := {name for _, name in socket.if_nameindex()})
    assert not any(name.startswith(("e", "w")) for name in interfaces), "needs the namespace of `make stress`"
    repo = Repo(tmp_path, "demo", init=False)
    repo.cockpit("demo . --no-serve")
    repo.run("sh -c 'echo 1 > out.txt'")
    repo.claim("out.txt")
    for arguments in ("check", "graph", "review --all", "init", "doctor", "fleet add", "fleet hosts", "resume"):
        repo.cockpit(arguments)
    assert repo.json("fleet")["projects"]
    repo.cockpit("demo --break")
    assert repo.json("check", expect=1)["summary"]["stale"]

    with Server(repo) as server:
        assert [server.request(page).status for page in ("/", "/fleet")] == [200, 200]

    async def overview():
        async with connect(repo) as agent:
            return await agent("cockpit_overview")

    assert "recheck" in asyncio.run(overview())
