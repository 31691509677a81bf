"""Wiring goes into any JSON that people write, and comes out again."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from glass_cockpit.setup import jsonc
from glass_cockpit.setup.clients import CLIENTS
from glass_cockpit.setup.leftovers import leftover

GAPS = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", " // a, } note\n", '/* "b", ] */', "\n\n// own line\n  "])
SCALARS = st.sampled_from(["1.50", "null", '"//x"', '"a\\",]"', '"é"', "[]", "{ }"])


@st.composite
def container(draw, brackets, items):
    parts = [draw(GAPS) + item + draw(GAPS) for item in items]
    ending = "," if parts and draw(st.booleans()) else ""
    return brackets[0] + ",".join(parts) + ending + draw(GAPS) + brackets[1]


@st.composite
def members(draw, values):
    keys = draw(st.lists(st.sampled_from([*values]), unique=True))
    return draw(container("{}", [f"{json.dumps(key)}{draw(GAPS)}:{draw(GAPS)}{draw(values[key])}" for key in keys]))


HOOKS = st.lists(members({"command": SCALARS}), max_size=2).flatmap(lambda items: container("[]", items))
EVENTS = members(dict.fromkeys(["SessionStart", "AfterAgent", "stop", "Other"], HOOKS))
FILES = members({"mcpServers": members({"db": SCALARS, "x": SCALARS}), "hooks": EVENTS, "own": SCALARS})


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.tuples(GAPS, FILES | st.just(""), GAPS).map("".join), st.sampled_from(CLIENTS[2:4]))
def test_wiring_keeps_every_value_and_comment_and_can_be_undone(text, client):
    wired = client.hooks.add(client.server.add(text))
    assert client.hooks.add(client.server.add(wired)) == wired
    before, after = jsonc.loads(text), jsonc.loads(wired)
    assert after["mcpServers"] == {**before.get("mcpServers", {}), "cockpit": client.server.value}
    assert all(after["hooks"][event][: len(own)] == own for event, own in before.get("hooks", {}).items())
    assert jsonc.has_trailing_commas(wired) == jsonc.has_trailing_commas(text)
    bare = client.hooks.remove(client.server.remove(wired))
    assert "cockpit" not in bare and jsonc.loads(bare).get("own") == before.get("own")
    assert all(text.count(note) == wired.count(note) == bare.count(note) for note in ("} note", '"b"', "own line"))
    assert leftover(bare, text).mend(bare) == text
