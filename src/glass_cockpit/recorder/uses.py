"""What a run did with each path, put together from what the observers saw, in order."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glass_cockpit.base.files import ancestors

_LOOKS_FOR_MORE = ("absent", "unmatched", "listing", "globbed")
_ABOUT_THE_LINK = ("symlink", "rename", "remove")


class Sighting(NamedTuple):
    time: float
    kind: str
    path: str
    details: tuple[str, ...] = ()


class Use:
    read_at: float = 0
    """When the run first read what was there before it. Zero if it never did."""
    written_at: float = 0
    """When it last opened the file to write."""
    own: bool = False
    """From some point on, nothing was there that the run had not put there."""
    cleared: bool = False
    """The run removed it, or a folder above it, so what anyone else puts there cannot matter."""
    touched: bool = False
    restamped: bool = False
    """Linked to, or given another mode."""
    downloaded: bool = False
    """A library fetched it into its cache during the run, so it is an input although it is new."""
    removed: bool = False
    made: bool = False
    """A folder that the run made, or would have made had it not been there."""
    found: bool = False
    absent: bool = False
    unmatched: bool = False
    """Only a glob found that it is absent."""
    source: bool = False
    listed: bool = False
    searched: bool = False
    """Listed by a Python with no probe, which may only have been looking for a module."""
    only_globbed: bool = False
    entries: list[str] | None = None
    """What a listing showed at the time, where the probe saw it."""
    prior_size: int | None = None
    prior_copy: str = ""

    @property
    def is_own_work(self) -> bool:
        """The run removed it or put it there. What it sought in vain in a folder of its own is neither."""
        sought = (self.absent or self.unmatched) and not (self.written_at or self.made)
        return self.removed or (self.own and not (self.read_at or sought))

    def as_download(self) -> Use:
        use = Use()
        use.read_at, use.downloaded = self.read_at or self.written_at, True
        return use

    def see(self, sighting: Sighting) -> None:
        kind = sighting.kind
        if kind in ("read", "update") and not self.own:
            self.read_at = self.read_at or sighting.time
        if kind in ("replace", "update", "append"):
            self.written_at, self.removed = sighting.time, False
            # What was absent a moment ago holds only what the run now writes.
            self.own |= kind == "replace" or (self.absent and not self.read_at)
        elif kind in ("mkdir", "ensure"):
            self.made, self.removed, self.own = True, False, self.own or kind == "mkdir"
        elif kind == "remove":
            self.own = self.removed = self.cleared = True
        elif kind == "symlink":
            self.own = self.cleared = True
        elif kind == "touch":
            self.touched = True
        elif kind == "restamp":
            self.restamped = True
        elif kind == "prior" and self.prior_size is None:
            self.prior_size, self.prior_copy = int(sighting.details[0]), sighting.details[1]
        # A folder that the run made may be there the next time, with more in it.
        elif not self.own or (kind in _LOOKS_FOR_MORE and not (self.cleared or self.written_at)):
            self._see_look(sighting)

    def _see_look(self, sighting: Sighting) -> None:
        self.found |= sighting.kind == "found"
        self.absent |= sighting.kind == "absent" and not self.read_at
        self.unmatched |= sighting.kind == "unmatched"
        self.searched |= sighting.kind == "searched"
        self.source |= sighting.kind == "source"
        if sighting.kind in ("listing", "globbed"):
            self.only_globbed = sighting.kind == "globbed" and (self.only_globbed or not self.listed)
            self.listed = True
            if sighting.details and self.entries is None:
                self.entries = [entry for entry in sighting.details[0].split("/") if entry]


def gather_uses(sightings: Iterable[Sighting]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    own_folders: set[str] = set()

    def use_of(path: str) -> Use:
        if path not in uses:
            uses[path] = Use()
            above = own_folders.intersection(ancestors(path)) if own_folders else ()
            uses[path].own, uses[path].cleared = bool(above), any(uses[folder].cleared for folder in above)
        return uses[path]

    for sighting in _through_own_links(sorted(sightings, key=lambda seen: seen.time)):
        if sighting.kind == "rename":
            old, new = sighting.path, sighting.details[0]
            inside = [path[len(old) :] for path in uses if path.startswith(old + "/")] if old in own_folders else []
            for rest in ["", *inside]:
                use_of(old + rest).see(sighting._replace(kind="read"))
                use_of(old + rest).see(sighting._replace(kind="remove"))
                use_of(new + rest).see(sighting._replace(kind="replace"))
        else:
            use_of(sighting.path).see(sighting)
            if sighting.kind == "mkdir":
                own_folders.add(sighting.path)
    return uses


def _through_own_links(sightings: Iterable[Sighting]) -> Iterator[Sighting]:
    """What is reached through a link that the run made is not the run's, and may outlast the link."""
    links: dict[str, str] = {}
    for seen in sightings:
        if seen.kind == "symlink":
            links[seen.path] = seen.details[0]
        elif seen.kind in _ABOUT_THE_LINK:
            links.pop(seen.path, None)
        elif links and (link := next((up for up in [seen.path, *ancestors(seen.path)] if up in links), None)):
            seen = seen._replace(path=links[link] + seen.path[len(link) :])
        yield seen
