"""A decision's brief, as a part of the board or as a file that needs nothing else."""

import os
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from glass_cockpit.base.text import some
from glass_cockpit.project.briefs import Brief
from glass_cockpit.web.pages import macro, render
from glass_cockpit.web.pictures import Picture, box, columns_picture

_MOST_PICTURED = 8
_STYLESHEETS = ("base.css", "evidence.css")


def brief_html(brief: Brief, can_answer: bool) -> str:
    pictures = {"wide": _picture(brief, 36, 64), "narrow": _picture(brief, 15, 28)} if brief.changes else {}
    return macro("board/brief.html", "brief", brief=brief, pictures=pictures, can_answer=can_answer)


def brief_file(brief: Brief) -> str:
    style = "".join((Path(__file__).with_name("static") / name).read_text("utf-8") for name in _STYLESHEETS)
    return render(
        "board/brief_file.html",
        question=brief.decision["question"],
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        content=Markup(brief_html(brief, can_answer=False)),
    )


def _picture(brief: Brief, letters: int, gap: int) -> Picture:
    path, claims, links = brief.decision["path"], brief.claims[:_MOST_PICTURED], brief.chains.runs
    stale = brief.reruns
    edges = [
        (run, v.id) for v in claims for run in sorted({c.latest_run for c in v.citations} & stale.keys()) or [path]
    ]
    runs = list(dict.fromkeys(run for run, _ in edges if run != path))
    through = {run: some([c.via for c in links[run].changes if c.path == path and c.via], 1) for run in runs}
    captions = {run: f"stale, through {via}" if via else "stale" for run, via in through.items()}
    columns = [
        [box(path, os.path.basename(path) or path, "broken", "changed", letters * 2 // 3)],
        [box(run, links[run].recorded.command, "broken", captions[run], letters) for run in runs],
        [box(verdict.id, verdict.text, "broken", verdict.status, letters) for verdict in claims],
    ]
    edges += [(path, run) for run in runs]
    return columns_picture("The file, its runs and their claims", columns, edges, gap)
