"""The resume as text, cut to a size."""

import shlex
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

from glass_cockpit.base.clock import ago, seconds_since
from glass_cockpit.base.text import Line, Styled, printable, shorten
from glass_cockpit.operations.wording import plain_text, status_word

_LABEL = 10
_UNCUT = 10**9


def resume_lines(resume: dict[str, Any], characters: int | None) -> list[Line]:
    """From `resume_json`. The longest texts and lists are cut first, and no further than needed."""
    the_rest = f"Some of this is cut. The rest: {_command(resume, 'resume')} --full"

    def fits(lines: list[Line]) -> bool:
        return characters is None or len(plain_text(lines)) <= characters

    def cut_to(width: int) -> list[Line]:
        return [*_Wording(resume, width).lines(), the_rest]

    if fits(whole := [*_Wording(resume, _UNCUT).lines(), *([the_rest] if resume["cut"] else [])]):
        return whole
    widths = range(20, 8 * (characters or 0))
    return cut_to(widths[max(0, bisect_left(widths, True, key=lambda width: not fits(cut_to(width))) - 1)])


def _command(resume: dict[str, Any], name: str) -> str:
    return f"cockpit {name}" + (f" --project {shlex.quote(resume['project'])}" if "project" in resume else "")


class _Wording:
    """`width` bounds each text, and in proportion each list."""

    def __init__(self, resume: dict[str, Any], width: int) -> None:
        self._resume, self._width = resume, width

    def lines(self) -> Iterator[Line]:
        if self._resume["started_at"]:
            yield from self._ownership()
            yield from self._checkpoint()
            yield from self._since() if self._resume.get("has_files", True) else ()
        elif "notes" not in self._resume:
            yield f"No handoff yet. Begin one: {_command(self._resume, 'start')} 'WHAT YOU ARE DOING'"
            return
        notes = [line for line in self._resume.get("notes", "").splitlines() if line.strip()]
        for place, line in enumerate(self._some(notes, 10)):
            yield self._row("" if place else "Notes", self._cut(line))
        yield from self._more(notes, 10)
        for decision in self._some(self._resume["decisions"], 60):
            comment = f" ({decision['comment']})" if decision["comment"] else ""
            yield self._row(
                "Decided",
                f"{decision['id']} {self._cut(decision['question'])} → {self._cut(decision['answer'] + comment)}",
            )
            yield self._row("", self._cut(decision["next"]))
        yield from self._more(self._resume["decisions"], 60)
        for place, entry in enumerate(self._resume["trail"]):
            said = f"{entry['at'][:16].replace('T', ' ')} {self._cut(entry['agent'])}: {self._cut(entry['work'])}"
            yield self._row("" if place else "Earlier", said)

    def _ownership(self) -> Iterator[Line]:
        resume = self._resume
        if resume["owner"]:
            silent = f", and has gone silent, so `{_command(resume, 'start')}` takes over" if resume["stale"] else ""
            started = f"{self._cut(resume['owner'])} started {ago(seconds_since(resume['started_at']))}{silent}"
            yield self._row("Owner", f"{started}: {self._cut(resume['summary'])}")
        else:
            yield self._row("Owner", f"nobody. The last work was: {self._cut(resume['summary'])}")
        for before in resume["before"]:
            yield self._row(
                "Before", f"{self._cut(before['agent'])} left no checkpoint of: {self._cut(before['work'])}"
            )
        if ended := resume["ended"]:
            yield self._row(
                "Ended", f"{self._cut(ended['agent'])} {self._cut(ended['why'])}, {ago(seconds_since(ended['at']))}"
            )

    def _checkpoint(self) -> Iterator[Line]:
        resume = self._resume
        if not (last := resume["checkpoint"]):
            yield self._row("Done", "no checkpoint yet")
            return
        branch = f" on branch {self._cut(last['branch'] or '(none)')}" if resume["other_branch"] else ""
        when = Styled(f"  [{self._cut(last['agent'])}{branch}, {ago(resume['age_seconds'])}]", "quiet")
        yield *self._row("Done", self._cut(resume["done"], 2)), when
        yield from [self._row("State", self._cut(resume["state"], 2))] if resume["state"] else []
        outdated = [Styled("  [said before the session was closed]", "quiet")] if resume["closed_since"] else []
        yield *self._row("Next", self._cut(resume["next"], 4)), *outdated
        verified = sorted(resume["verified"], key=lambda item: item["status"] == "valid")
        for item in self._some(verified, 20):
            label, word = ("Verified", "still holds") if item["status"] == "valid" else ("Stale", "recheck")
            yield *self._row(label, f"{self._cut(item['command'])} ({item['run']}): "), Styled(word, item["status"])
            yield from (self._row("", self._cut(reason)) for reason in self._some(item["reasons"], 80))
            yield from self._more(item["reasons"], 80)
        yield from self._more(verified, 20)
        for item in self._some(resume["attempted"], 40):
            yield self._row(
                "Attempted",
                self._cut(item["text"]) + (f" ({item['run']}: {self._cut(item['why'])})" if item["run"] else ""),
            )
            output = [line for line in item["output"].splitlines() if line.strip()]
            yield from (self._row("", f"| {self._cut(line)}") for line in output[-1 - self._width // 100 :])
        yield from self._more(resume["attempted"], 40)
        yield from (self._row("Blocker", self._cut(blocker)) for blocker in self._some(resume["blockers"], 40))
        yield from self._more(resume["blockers"], 40)

    def _since(self) -> Iterator[Line]:
        resume = self._resume
        changed, commits, runs = resume["changed_since"], resume["commits_since"], resume["runs_since"]
        if not (changed or commits or runs):
            yield self._row("Since", "nothing has changed")
        if shown := self._some(changed, 8):
            rest = f" and {len(changed) - len(shown):,} more" if changed[len(shown) :] else ""
            yield self._row("Changed", ", ".join(map(self._cut, shown)) + rest)
        for commit in self._some(commits, 30):
            yield self._row("Commit", f"{commit['commit'][:8]} {self._cut(commit['subject'])}")
        yield from self._more(commits, 30)
        for run in self._some(runs, 30):
            yield *self._row("Ran", f"{run['run']} "), status_word(run["status"]), f" {self._cut(run['command'])}"
        yield from self._more(runs, 30)

    def _row(self, label: str, text: str) -> tuple[str, ...]:
        return label.ljust(_LABEL), text

    def _cut(self, text: str, weight: int = 1) -> str:
        return shorten(printable(" ".join(text.split())), self._width * weight)

    def _some(self, items: Sequence[Any], cost: int) -> Sequence[Any]:
        return items[: max(1, self._width // cost)]

    def _more(self, items: Sequence[Any], cost: int) -> list[Line]:
        left = len(items) - len(self._some(items, cost))
        return [self._row("", f"and {left:,} more")] if left else []
