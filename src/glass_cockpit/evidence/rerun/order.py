"""The order of a rerun's steps, and which of them must not overlap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from glass_cockpit.base.files import ancestors
from glass_cockpit.evidence.chain import needs_of
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Code, File, Folder, Need, Notebook, Produced
from glass_cockpit.evidence.rerun.plan import Step


def upstream_first(ledger: Ledger, steps: Sequence[Step]) -> list[Step]:
    """Otherwise as given. It completes each step's `after`, since a reader may be older than any recorded writer."""
    writers = _Writers()
    for step in steps:
        writers.add(step, [output.path for run in step.runs.values() for output in run.outputs])
    for step in steps:
        read = {path for run in step.runs.values() for path in _read_paths(needs_of(ledger, run))}
        found = (writer for path in sorted(read) for writer in writers.of(path) if writer is not step)
        step.after = list(dict.fromkeys([*step.after, *found]))
    place = {step: number for number, step in enumerate(steps)}
    sorter, ready, ordered = _without_rings(place), list[int](), []
    while sorter.is_active():
        for step in sorter.get_ready():
            heappush(ready, place[step])
        ordered.append(steps[heappop(ready)])
        sorter.done(ordered[-1])
    return ordered


def _without_rings(place: dict[Step, int]) -> TopologicalSorter[Step]:
    """Where steps feed each other, the oldest goes first."""
    while True:
        sorter = TopologicalSorter({step: step.after for step in place})
        try:
            sorter.prepare()
        except CycleError as error:
            oldest = min(ring := error.args[1], key=place.__getitem__)
            oldest.after = [step for step in oldest.after if step not in ring]
        else:
            return sorter


def rivals(written: dict[Step, list[str] | None]) -> dict[Step, list[Step]]:
    """For each step, the earlier ones that write a file that it does. None stands for any file."""
    writers, unseen, found = _Writers(), list[Step](), dict[Step, list[Step]]()
    for step, paths in written.items():
        same = found if paths is None else (writer for path in paths for writer in writers.of(path))
        found[step] = list(dict.fromkeys([*unseen, *same]))
        unseen += [step] if paths is None else []
        writers.add(step, paths or ())
    return found


class _Writers:
    """A path that ends in `/` stands for all that is in the folder."""

    def __init__(self) -> None:
        self._exactly: dict[str, list[Step]] = defaultdict(list)
        self._beneath: dict[str, list[Step]] = defaultdict(list)

    def add(self, step: Step, paths: Iterable[str]) -> None:
        for path in paths:
            self._exactly[path].append(step)
            for folder in _folders(path):
                self._beneath[folder].append(step)

    def of(self, path: str) -> Iterator[Step]:
        for name in [path, *_folders(path)]:
            yield from self._exactly.get(name, ())
        yield from self._beneath.get(path, ())


def _folders(path: str) -> list[str]:
    return [f"{folder}/" for folder in ancestors(path)] or ["./"]


def _read_paths(needs: Iterable[Need]) -> Iterator[str]:
    """A folder's ends in `/`."""
    for need in needs:
        if isinstance(need, Code | File | Notebook | Produced):
            yield need.path
        elif isinstance(need, Folder) and not need.skips_outputs and not need.names_only:
            yield from [f"{need.path}/"] if need.members is None else (_inside(need.path, m) for m in need.members)


def _inside(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"
