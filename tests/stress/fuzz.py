"""Whatever a parser is given, it answers or refuses clearly. Hypothesis drives it: atheris rejects Python 3.15."""

import json
import os
import shlex
import shutil
import time
from contextlib import suppress
from unittest import mock

import pytest
from fleet_rig import Fleet, handoff
from hypothesis import strategies as st
from mutations import altered, for_a_while, made_of, spliced
from rig import Repo
from test_numbers import statuses

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.cli.main import run_cli
from glass_cockpit.evidence.documents import leaves, read_document, value_at
from glass_cockpit.evidence.papers.marks import marks_in
from glass_cockpit.evidence.papers.numbers import numbers_of
from glass_cockpit.fleet import probe, ssh
from glass_cockpit.recorder.probe_trace import ProbeTrace
from glass_cockpit.recorder.strace import Strace
from glass_cockpit.recorder.strace_log import StraceLog
from glass_cockpit.recorder.uses import gather_uses
from glass_cockpit.sessions.frontmatter import Broken, read_fields, simple_fields
from glass_cockpit.sessions.frontmatter_yaml import entries, with_fields

NUMBERS = [*"019.,-+e% ", "91.25", "1,024", "e999", "9" * 500, "\u0663", "\u00b2", "\u2212", "\u00d710^", "pp"]
DOCUMENT = [*NUMBERS, *"`~<>[](){}|\\$_*&#;\n", "<!--", "-->", "cockpit:", "C-0", "<!-- cockpit:C-0 -->", "\n\n", "```"]
DOCUMENT += ["% cockpit:C-0\n", r"\verb", r"\cite", r"\begin{verbatim}", r"\times", "{,}", "&#", "<a", "](", "[^", "> "]
YAML = [
    *"\n:-#[]{},'\"&*!|>?%@~ \t\r",
    "\n",
    "status",
    "next: ",
    "\nlog: ",
    "\n- ",
    "\n  - ",
    "4.10",
    "a",
    "\x85",
    "\ufeff",
]
TABLE = [*NUMBERS, *'\n\r\t,;"{}[]:\0', "acc", '"v":', "NaN", "\ufeff", '{"v": 1}']
CITATION = [*NUMBERS, *"#:/~<>=`", "results.json", "results.json#", "acc", "n", "R-", "..", ">="]
FILE_NAMES = st.binary(min_size=1, max_size=8) | made_of([*'"\\<>, ()[]=', '", [', ") = 0", "O_TRUNC"], 8).map(
    str.encode
)
PROGRAM = """
import glob, os, subprocess
open("a.json", "w").write("{}"), open("a.json", "a"), os.rename("a.json", "b.json"), os.symlink("b.json", "c")
os.mkdir("d"), os.chdir("d"), glob.glob("../*.json"), subprocess.run("cat ../c; ls ..; mv ../c e", shell=True)
os.system("cp ../.git/cockpit/root/recording/*/* ../..")
"""


@pytest.fixture
def inside(monkeypatch):
    """Runs commands in this process, which is ten times quicker. A fault of Cockpit's own is raised."""

    def enter(repo):
        monkeypatch.chdir(repo.root)
        return lambda words: mock.patch.dict(os.environ, repo.env | {"COCKPIT_DEBUG": "1"}, clear=True)(run_cli)(words)

    return enter


@pytest.fixture
def traces(repo):
    """The folder with a real run's two traces."""
    repo.write("main.py", PROGRAM)
    repo.run("python main.py")
    return repo.folder


def test_log_lines(tmp_path, inside):
    repo = Repo(tmp_path, "demo", init=False)
    repo.cockpit("demo . --no-serve")
    repo.cockpit("demo --break")
    repo.cockpit("report Loosened")
    cockpit, events, folder = inside(repo), repo.events(), repo.root / ".cockpit/events"
    claim = repo.claims()[-1]["id"]
    commands = ["overview", "check", "log", "runs", "canvas", "decisions", "rerun --dry-run", f"why {claim}"]

    def changed(event):
        line = altered(event).map(lambda event: json.dumps(event).encode())
        return st.tuples(st.just(event["id"]), line | line.map(bytes) | spliced(json.dumps(event).encode()))

    @for_a_while(st.lists(st.sampled_from(events).flatmap(changed), min_size=1, max_size=12))
    def _(changes):
        lines = {event["id"]: json.dumps(event).encode() for event in events} | dict(changes)
        shutil.rmtree(folder)
        repo.write(".cockpit/events/all.jsonl", b"\n".join(lines.values()))
        for command in commands:
            assert cockpit(command.split()) in (0, 1), command


def test_the_probes_trace(traces):
    @for_a_while(spliced((traces / "probe").read_bytes()))
    def _(content):
        (traces / "fuzzed").write_bytes(content)
        with suppress(CockpitError):
            trace = ProbeTrace(traces / "fuzzed")
            gather_uses(trace.sightings), trace.lines("ran"), trace.values("watched")


@pytest.mark.filterwarnings("ignore:.*escape sequence")
def test_straces_log(traces):
    @for_a_while(spliced(b"".join((traces / "strace").read_bytes().splitlines(True)[-150:])))
    def _(content):
        (traces / "fuzzed").write_bytes(content)
        with suppress(CockpitError):
            gather_uses(StraceLog(traces / "fuzzed", str(traces), "probe").sightings())


def test_the_real_strace_and_any_file_name(repo):
    @for_a_while(st.sets(FILE_NAMES.filter(lambda name: not {*name} & {*b"\0/"} and name.strip(b".")), max_size=20))
    def _(names):
        folders = [repo.root / os.fsdecode(name) for name in names]
        for folder in folders:
            folder.mkdir(exist_ok=True), (folder / folder.name).touch()
        script = 'for name; do (cd "./$name" && cat "./$name"); done'
        log = str(repo.folder / "log")
        repo.call([*Strace({}).prefix(log), "sh", "-c", script, "sh", *names], text=False)
        read = {seen.path for seen in StraceLog(log, str(repo.root), "").sightings() if seen.kind == "read"}
        assert read >= {str(folder / folder.name) for folder in folders}


def test_citations(study, inside):
    cockpit = inside(study)

    @for_a_while(made_of(NUMBERS), st.just("results.json#acc") | made_of(CITATION, 5), made_of(CITATION, 5))
    def _(text, citation, expectation):
        words = ["claim", f"It is {text}", f"--cite={citation}", *[f"--expect=acc>{expectation}"] * bool(expectation)]
        # No argument of a process can hold a NUL.
        assert cockpit([word.replace("\0", "") for word in words]) in (0, 1), shlex.join(words)


def test_cited_files():
    @for_a_while(st.sampled_from(["a.json", "a.jsonl", "a.csv", "a.tsv"]), made_of(TABLE))
    def _(name, text):
        with suppress(Refused):
            document = read_document(name, text.encode())
            assert all(value_at(document, keys) is value for keys, value in leaves(document))


def test_frontmatter():
    @for_a_while(made_of(YAML, 12), st.lists(made_of(YAML, 3), min_size=1, max_size=2))
    def _(text, values):
        with suppress(Broken):
            content = f"---\nstatus: {text}\n---\nBody\n".encode()
            before, edited = read_fields(content), with_fields(content, {"status": values})
            assert read_fields(edited) == before | {"status": values} and edited.endswith(b"\n---\nBody\n")
            # The quick reader is more lenient than YAML, but never reads another value.
            if (quick := simple_fields(text := f"status: {text}\n".replace("\r\n", "\n"))) is not None:
                assert quick == {key: entry.values for key, entry in entries(text).items()}


def test_numbers_in_documents():
    @for_a_while(st.sampled_from(["p.md", "p.tex"]), made_of(DOCUMENT))
    def _(name, text):
        found = statuses(name, text := f"{text}<!-- cockpit:C-0 --> % cockpit:C-0", -7.777e77)
        numbers = [number.value for mark in marks_in(name, text.encode()) for number in numbers_of(mark.text)]
        # These pieces cannot spell the value, though 0e999 is so coarse that it rounds to it.
        assert "pass" not in found or 0 in numbers


@pytest.mark.parametrize(
    ("pieces", "parse"),
    [
        (DOCUMENT, lambda text: statuses("p.md", f"{text} 1<!-- cockpit:C-0 -->", 1)),
        (DOCUMENT, lambda text: statuses("p.tex", f"{text} 1 % cockpit:C-0", 1)),
        (YAML, lambda text: read_fields(f"---\nkey: {text}\n---\n".encode())),
        (TABLE, lambda text: read_document("a.csv", text.encode())),
    ],
    ids=["markdown", "latex", "frontmatter", "table"],
)
def test_time_grows_with_size_and_no_faster(pieces, parse):
    def seconds(text):
        started = time.process_time()
        with suppress(Broken, Refused):
            parse(text)
        return time.process_time() - started

    @for_a_while(st.lists(st.sampled_from(pieces), min_size=1, max_size=3).map("".join))
    def _(unit):
        times = 5000 // len(unit) + 1
        assert seconds(unit * times * 8) < 24 * seconds(unit * times) + 0.2


def test_the_host_probes_reply(tmp_path, inside, monkeypatch):
    fleet = Fleet(tmp_path)
    (shop := fleet.repository("shop")).write("HANDOFF.yml", handoff())
    fleet.cockpit("fleet host add far --ssh-alias far.invalid")
    fleet.record("shop", f"host: far\npath: {shop.root}\ncontainers: [{{compose_service: web}}]")
    with mock.patch.dict(os.environ, fleet.env, clear=True):
        report = probe.report({"folders": [str(shop.root)], "files": ["AGENTS.md"], "detail": True})
    container = dict.fromkeys(probe.Container.__annotations__, "web") | {"state": "running", "one_off": False}
    container |= {"cpu_percent": 1.5, "memory_bytes": 1000}
    report["containers"] = {"status": "ok", "message": "", "items": [container]}
    cockpit, odd = inside(fleet), st.sampled_from([b"NaN", b"Infinity", b"-1e999", b"1.5"])
    reply = altered(report).map(lambda report: json.dumps(report).encode())

    @for_a_while(reply | spliced(json.dumps(report).encode()), odd, st.sampled_from(["shop", "\\ud800"]))
    def _(said, number, name):
        text = said.replace(b"1.5", number).decode(errors="replace").replace('"web"', f'"{name}"')
        monkeypatch.setattr(ssh, "call", lambda *_: ssh.Answer(0, f"\n{probe.MARK}{text}\n", ""))
        for command in ("fleet", "fleet hosts", "fleet show shop", "fleet hosts --json", "fleet show shop --json"):
            assert cockpit(command.split()) == 0, command
