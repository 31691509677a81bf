"""The code graph: its edges in each language, its shape, and what other tools add to it."""

import json
import os

import networkx
import pytest

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.graph.tour import LEVELS
from glass_cockpit.project.structure import Structure
from glass_cockpit.project.view import Project


def written(repo, files):
    for name, content in files.items():
        repo.write(name, content)
    repo.cockpit("graph --output ../graph.json")
    return json.loads((repo.folder / "graph.json").read_text())


def edges(repo, files):
    graph = written(repo, files)
    names = {node["id"]: node["name"] or node["source_file"] for node in graph["nodes"]}
    return {f"{names[e['source']]} {e['relation']} {names[e['target']]}": e["confidence"] for e in graph["links"]}


def test_python_is_followed_through_layouts_aliases_and_types(repo):
    core = """
        class Base:
            def run(self):
                return self.step()
            def step(self): ...
        class Child(Base):
            def __init__(self, parts: list[Base]):
                self.parts = parts
            def step(self):
                return [part.run() for part in self.parts], super().step()
        def make():
            return Child([])
    """
    main = """
        import json, pkg as p
        from pkg.sub.tools import *
        def dumps(): ...
        def main(helper):
            p.build().run(), json.dumps(sorted([], key=tool)), helper()
        def helper(): ...
    """
    files = {"src/pkg/__init__.py": "from .core import make as build\n", "src/pkg/core.py": core, "bin/main.py": main}
    found = edges(repo, files | {"src/pkg/sub/tools.py": "from .. import core\ndef tool():\n    core.make()\n"})
    assert {edge for edge in found if " calls " in edge} == {
        *("main calls make", "main calls Base.run", "tool calls make", "make calls Child", "make calls Child.__init__"),
        *("Base.run calls Base.step", "Base.run calls Child.step"),
        *("Child.step calls Base.run", "Child.step calls Base.step"),
    }
    assert {"Child inherits Base", "main references tool", "bin/main.py imports src/pkg/__init__.py"} <= {*found}
    assert (found["main calls make"], found["main calls Base.run"]) == ("EXTRACTED", "INFERRED")
    callers = repo.json("impact src/pkg/core.py::make")["callers"]
    assert [(caller["name"], caller["depth"]) for caller in callers] == [("main", 1), ("tool", 1)]


LANGUAGES = {
    "javascript": (
        {
            "a.js": "const { f: g } = require('./b')\nconst c = require('./c')\nconst main = () => g(c.h())",
            "b.js": "exports.f = function () {}",
            "c/index.js": "function h() {}\nfunction g() {}\nmodule.exports = { h }",
        },
        {"main calls f", "main calls h"},
    ),
    "typescript": (
        {
            "a.ts": "import D, {f as g} from './i.js'\nclass A extends D { m() { this.n(); g() } }",
            "i.ts": "export * from './b'\nexport {default} from './b'",
            "b.tsx": "export function f() { return <b/> }\nexport default class B { n(): void {} }",
        },
        {"A.m calls B.n", "A.m calls f", "A inherits B"},
    ),
    "go": (
        {
            "main.go": 'package main\nimport u "x.org/m/util"\nfunc main() { u.New().Run(); near() }\n',
            "near.go": 'package main\nimport "errors"\nfunc near() { errors.New("") }\n',
            "util/u.go": "package util\ntype T struct{}\nfunc New() *T { return nil }\n"
            "func (t *T) Run() { t.Get() }\nfunc (t *T) Get() {}\n",
        },
        {"main calls New", "main calls T.Run", "main calls near", "T.Run calls T.Get"},
    ),
    "rust": (
        {
            "src/main.rs": 'mod u;\nuse crate::u::{T, f as g};\nfn main() { T::new(); println!("{}", g()); u::h() }',
            "src/u.rs": "pub struct T;\ntrait Tr {}\nimpl Tr for T {}\nimpl T { fn new() { Self::x() } fn x() {} }\n"
            "pub fn f() {}\npub fn h() { Vec::new() }",
        },
        {"main calls T.new", "main calls f", "main calls h", "T.new calls T.x", "T inherits Tr"},
    ),
    "shell": (
        {
            "a.sh": '. "$(dirname "$0")/lib/b.sh"\nmain() { say-it "$(two)"; ls; }\n',
            "lib/b.sh": "say-it() { :; }\ntwo() { :; }",
        },
        {"main calls say-it", "main calls two"},
    ),
}


@pytest.mark.parametrize(("files", "expected"), LANGUAGES.values(), ids=LANGUAGES)
def test_other_languages_are_followed_across_files(repo, files, expected):
    assert {edge for edge in edges(repo, files) if edge.split()[1] in ("calls", "inherits")} == expected


def clique(name):
    return "".join(f"def {name}{n}():\n    {name}0(), {name}1(), {name}2(), {name}3()\n" for n in range(5))


def test_it_finds_communities_their_core_and_the_link_between_them(repo):
    graph = written(repo, {"a.py": clique("a") + "    import b; b.b4()\n", "b.py": clique("b")})
    answer = repo.json("graph")
    assert [community["files"] for community in answer["communities"]] == [["a.py"], ["b.py"]]
    assert answer["core"][0]["name"] == "a0"
    assert [(link["source"]["name"], link["target"]["name"]) for link in answer["surprising"]] == [("a4", "b4")]
    node = graph["nodes"][1]
    assert (node["label"], node["source_location"], node["file_type"], node["community"]) == ("a0()", "L1", "code", 0)
    assert len(networkx.node_link_graph(graph, edges="links")) == 12
    assert written(repo, {}) == graph and ".cockpit" not in repo.git("status --short")
    assert "a4 calls b4" not in edges(repo, {"b.py": "def other(): ...\n"})


def test_a_bad_file_spoils_only_itself_and_is_named(repo):
    spoilt = {"syntax.py": "def (:", "half.ts": "function f( {", "bundle.js": "function a(){b()};" * 900}
    spoilt |= {
        "binary.go": b"\0\xff",
        "deep.py": "x = 1" + "\\\n+ 1" * 2000,
        "deep.js": "[\n" * 50_000 + "]\n" * 50_000,
    }
    os.symlink("loop.py", repo.root / "loop.py")
    os.symlink(".", repo.root / "folder")
    found = edges(repo, spoilt | {"fine.py": b"# coding: latin-1\n'\xe9'\nclass A(A): ...\ndef f(x): x = x.y; f(x)\n"})
    assert "f calls f" in found
    assert {found["path"] for found in repo.json("graph")["problems"]} == {*spoilt, "loop.py"}


def test_layers_and_the_tour_come_from_understand_anything_else_from_diagrams_and_folders(repo):
    written(repo, {"app/a.py": '"""Starts it."""\nfrom b import f\nf()', "b.py": "def f(): ...", "c.py": ""})

    def look():
        return Structure(Project(Checkout(str(repo.root)), Actor("test")))

    assert look().files()["app/a.py"] == ("app", "Starts it.")
    assert [[node.path, depth] for node, depth in look().callers("b.py")] == [["app/a.py", 1]]
    assert "Starts it." in look().tour("non-technical")[0].text
    diagram = {
        "meta": {"version": 1, "title": "T", "type": "flow"},
        "nodes": [{"id": "n", "label": "N", "role": "focal"}],
    }
    diagram["groups"] = [{"id": "g", "label": "Drawn", "nodeIds": ["n"]}]
    repo.call(["cockpit", "canvas", "diagram", json.dumps(diagram), "--paths", '{"n": "c.py"}'])
    known = {"nodes": [{"id": "file:b.py", "summary": "Helps.", "complexity": "simple", "languageNotes": "A def."}]}
    known["layers"] = [{"id": "l", "name": "Core", "nodeIds": ["file:b.py"]}]
    known["tour"] = [{"order": n, "title": f"Stop {n}", "nodeIds": ["function:b.py:f"]} for n in (2, 1)]
    repo.write(".ua/knowledge-graph.json", "\ufeff" + json.dumps(known))
    assert (look().files()["b.py"], look().files()["c.py"].layer) == (("Core", "Helps."), "Drawn")
    plain, junior, expert = (look().tour(level)[0] for level in LEVELS)
    assert (plain.title, plain.details, junior.details) == ("Stop 1", [], ["b.py: Helps.", "  A def."])
    assert {"  is used by app/a.py", "  complexity: simple"} <= {*expert.details}
    repo.write(".ua/knowledge-graph.json", "{")
    assert "was left out" in repo.json("graph")["notes"][0]


@pytest.mark.parametrize(
    ("script", "said"),
    [(None, "is not on PATH"), ("exit 3", "exit status 3"), ("true", "wrote no graph"), ("sleep 60", "no answer")],
)
def test_the_built_in_graph_comes_whatever_happens_to_graphify(repo, script, said):
    written(repo, {"a.py": "def f(): ...", "B.java": "class B {}"})
    if script:
        (repo.bin / "graphify").write_text(f"#!/bin/sh\n{script}\n")
        (repo.bin / "graphify").chmod(0o755)
    answer = repo.json("graph", env={"COCKPIT_TOOL_SECONDS": "1"})
    assert answer["counts"]["nodes"] == 2 and said in answer["notes"][0]
    assert repo.json("graph --builtin")["notes"] == []
