"""The manual's examples run, its other commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rig import Repo

from glass_cockpit.cli.arguments import parse_arguments

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md")), *TOP.glob("examples/*/README.md")]
WRITTEN = [page for page in [*PAGES, TOP / "skills/cockpit/SKILL.md"] if page.name != "reference.md"]
EVAL = "import json, judge\njson.dump({'acc': judge.parse_answer()}, open('results.json', 'w'))\n"


def blocks(page, language=None):
    tokens = MarkdownIt().parse((TOP / page).read_text())
    return [t.content for t in tokens if t.type in ("fence", "code_block") and language in (None, t.info)]


def bash(repo, lines, **options):
    return repo.call(["bash", "-ec", lines], **options).stdout


def typed(console):
    return re.findall(r"(?m)^\$ (.*)", console)


def test_the_tutorial_does_what_it_says(tmp_path):
    person = Repo(tmp_path, init=False)
    build, break_, ask, mend, own = blocks("docs/tutorial.md", "sh")
    assert "6 valid" in bash(person, build)
    study = Repo(tmp_path, "repo/study", init=False)
    assert "4 recheck" in bash(study, break_)
    (decision,) = re.findall(r"(D-\w+) +open", bash(study, ask))
    study.cockpit(f"answer {decision} 1")
    bash(study, mend)
    assert study.statuses() == ["valid"] * 6

    project = Repo(tmp_path, "own")
    project.write("eval.py", EVAL)
    project.write("judge.py", "def parse_answer():\n    return 0.9125\n")
    bash(project, "\n".join([own, *typed(*blocks("docs/tutorial.md", "console"))]))
    assert project.status() == "valid"


@pytest.mark.parametrize(
    ("page", "said"),
    [("README.md", "recheck .*judge.py: parse_answer\\(\\) changed"), ("docs/handoff.md", "Stale .*pytest -q")],
)
def test_a_console_example_ends_as_it_shows(repo, page, said):
    repo.write("eval.py", EVAL)
    repo.write("judge.py", "def parse_answer():\n    return 0.9125\n")
    repo.write("stations.py", "def load():\n    return 0.9125\n")
    repo.write(repo.bin / "pytest", "#!/bin/sh\nexec python -c 'import stations; stations.load()'\n")
    (repo.bin / "pytest").chmod(0o755)
    printed = bash(repo, "\n".join(typed(*blocks(page, "console"))), env={"EDITOR": "sed -i.old s/9125/5/"})
    assert re.search(said, printed, re.DOTALL)


def test_the_example_settings_are_all_known(repo):
    repo.write(".cockpit/config.toml", *blocks("docs/conventions.md", "toml"))
    assert "config-unknown-key" not in repo.cockpit("check", expect=None).stdout


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_every_command_in_an_example_parses(page):
    text = "".join(blocks(page)).replace("\\\n", " ")
    for line in re.findall(r"(?m)^(?:\$ )?cockpit (.*)", text):
        words = shlex.split(re.split(r" (?:\|+|&&|>) (?=[^']*$)", line)[0], comments=True)
        assert parse_arguments(words).operation, line


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    linked = set()
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)
            linked |= {target} if page == PAGES[0] else set()
    assert {*TOP.glob("docs/*.md")} <= linked
