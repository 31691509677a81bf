"""Finding the inputs of a run that earlier runs wrote."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import link_resolver
from glass_cockpit.evidence.events import Output, RunFinished
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.needs import Produced
from glass_cockpit.evidence.snapshots import Snapshots

_MOST_FROM_ONE_RUN = 50


def produced_needs(
    inputs: Mapping[str, str], history: History, snapshots: Snapshots, checkout: Checkout
) -> Iterator[Produced]:
    """`inputs` maps names to digests, which may be cut short."""
    written, members = history.outputs(), cache(snapshots.members)
    resolve = link_resolver()
    taken: Counter[str] = Counter()
    done: set[tuple[str, str]] = set()

    @cache
    def folded_writers(folder: str) -> list[tuple[RunFinished, Output]]:
        return [(run, found) for run in history.writers(f"{folder}\n") if (found := run.output(f"{folder}\n"))]

    def source(name: str, digest: str) -> tuple[RunFinished, Output] | None:
        for run in history.writers(name) if name in written.names else ():
            if (output := run.output(name)) and output.path == name and output.digest.startswith(digest):
                return run, output
        for run, output in folded_writers(name[: name.rfind("/") + 1]):
            # Without the list of a folder's files, the newest run that filled it is taken to have written this one.
            listed = members(output.digest)
            if listed.get(name, "").startswith(digest) if listed else output.path != "./":
                return run, output
        return None

    for name, digest in sorted(inputs.items()) if written.names else ():
        path = checkout.path(name)
        real = resolve(path)
        for spelling in {name, name if real == path else checkout.name(real)}:
            if written.may_hold(spelling) and (found := source(spelling, digest)):
                run, output = found
                if (output.path, output.digest) not in done and taken[run.run] < _MOST_FROM_ONE_RUN:
                    done.add((output.path, output.digest))
                    taken[run.run] += 1
                    yield Produced(output.digest, path=output.path)
