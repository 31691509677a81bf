"""What replay and briefs rebuild from the log, and how pictures are laid out."""

import itertools
import random
import time

import pytest
from agent_rig import decisions, hook

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.project.gate import log_verdicts
from glass_cockpit.project.moments import just_after, moment_at, step_named
from glass_cockpit.project.replay import Past
from glass_cockpit.project.view import Project
from glass_cockpit.research.diagrams import EDGE_KINDS
from glass_cockpit.web.pictures import diagram_picture
from glass_cockpit.web.snapshot import take_snapshot


def look(repo):
    return Project(Checkout(str(repo.root)), Actor("person"))


def brief_of(repo):
    repo.cockpit(f"brief {decisions(repo)[0]['id'][:6]} --output ../brief.html")
    return repo.read("../brief.html")


def test_every_moment_replays_as_it_was_seen_in_any_order(study):
    study.write("plot.py", "import json\njson.dump({'v': json.load(open('results.json'))['n']}, open('out.json', 'w'))")
    steps = [
        lambda: (study.run("python plot.py"), study.claim()),
        lambda: study.edit("grade.py", "73", "74"),
        lambda: study.cockpit(f"accept {study.claim_id} --why Harmless"),
        lambda: study.run("python eval.py"),
        lambda: study.edit("grade.py", "74", "73"),
        lambda: study.run("python eval.py"),
        lambda: study.edit("out.json", "80", "81"),
        lambda: study.cockpit(f"retire {study.claim_id} --why Old"),
    ]
    seen = []
    for step in steps:
        step()
        time.sleep(0.06)
        log_verdicts(project := look(study))
        seen.append((project.log.index.total(), take_snapshot(project, {}).cards))
    statuses = {card.status for _, cards in seen for card in cards.values()}
    assert statuses >= {"valid", "recheck", "accepted", "contradicted", "stale", "changed"}
    past = Past(look(study))
    for step, cards in random.Random(0).sample(seen * 2, 16):
        moment = moment_at(past.log.index, step)
        assert moment.step == step == step_named(past.log.index, moment.name)
        assert take_snapshot(past.move_to(just_after(moment.events[-1])), {}).cards == cards


def test_a_brief_says_who_changed_what_and_outlasts_the_fix(study):
    study.edit("grade.py", "73", "74")
    assert "+    return 74 / 80" in brief_of(study) and "unreported" in brief_of(study)
    hook(study, "stop")
    study.cockpit("--agent claude report 'Count one more' --why 'It was close'")
    study.cockpit("restore grade.py")
    page = brief_of(study)
    for text in ("+    return 74 / 80", "by claude", "Count one more", "0.9125", "1 run must be repeated", ">valid<"):
        assert text in page
    assert not any(loader in page for loader in ("<script", "<link", "src=", "url("))


def test_a_brief_never_shows_a_file_that_git_ignores(repo):
    repo.write(".gitignore", "private.txt\n")
    repo.write("private.txt", "first confidence\n")
    repo.write("eval.py", "open('out.json', 'w').write('{\"v\": %d}' % len(open('private.txt').read()))")
    repo.run("python eval.py")
    repo.claim()
    repo.write("private.txt", "second confidence\n")
    log_verdicts(look(repo))
    assert "git ignores private.txt" in brief_of(repo)
    repo.write(".gitignore", "")
    assert "confidence" not in brief_of(repo)


@pytest.mark.parametrize("encode", [lambda t: t.replace("\n", "\r\n").encode(), lambda t: t.encode("utf-8-sig")])
def test_a_diff_shows_the_edit_and_not_how_the_file_was_saved(study, encode):
    study.write("grade.py", encode(study.read("grade.py").replace("73", "74")))
    assert brief_of(study).count('class="added"') == 1


def test_a_brief_of_no_decision_or_into_a_folder_is_refused(study):
    assert study.refusal("brief D-nope")["code"] == "decision-not-found"
    study.write("grade.py", None)
    assert "-def score():" in brief_of(study)
    assert study.refusal(f"brief {decisions(study)[0]['id']} --output .")["code"] == "output-not-a-file"


@pytest.mark.parametrize("kind", EDGE_KINDS)
def test_a_diagrams_boxes_never_overlap_or_leave_the_picture(kind):
    dice = random.Random(kind)
    for size in range(1, 14):
        nodes = [{"id": str(n), "label": "word " * dice.randint(1, 12), "role": "store"} for n in range(size)]
        ends = [(str(dice.randrange(size)), str(dice.randrange(size))) for _ in range(dice.randrange(2 * size))]
        edges = [{"from": one, "to": other, "kind": EDGE_KINDS[kind][0]} for one, other in ends]
        picture = diagram_picture({"meta": {"type": kind, "title": "A"}, "nodes": nodes, "edges": edges})
        assert len(picture.boxes) == size
        assert all(0 <= b.x <= picture.width - b.width and 0 <= b.y <= picture.height - b.height for b in picture.boxes)
        for a, b in itertools.combinations(picture.boxes, 2):
            assert a.x + a.width < b.x or b.x + b.width < a.x or a.y + a.height < b.y or b.y + b.height < a.y
